{{/* Refuses what neither the schema nor the library can: values of this chart that are wrong only together. */}}
{{- define "leader-elected-app.checks" -}}
{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- $app := $election.app -}}
{{- if eq (int .Values.containerPort) (int .Values.managementPort) -}}
{{- fail "managementPort must differ from containerPort, or the Service would expose Actuator." -}}
{{- end -}}
{{- if and (not .Values.serviceAccount.create) (not .Values.serviceAccount.name) -}}
{{- fail "serviceAccount.name is required when serviceAccount.create is false." -}}
{{- end -}}

{{- range list "app.kubernetes.io/name" "app.kubernetes.io/instance" -}}
{{- if or (hasKey ($.Values.podLabels | default dict) .) (hasKey ($.Values.commonLabels | default dict) .) -}}
{{- fail (printf "podLabels and commonLabels must not set %s, which the chart's Services select by." .) -}}
{{- end -}}
{{- end -}}
{{- with $election.pod.candidateLabel | splitList "=" | first -}}
{{- if not (or (hasKey ($.Values.podLabels | default dict) .) (hasKey ($.Values.commonLabels | default dict) .) (hasKey $app.selector .)) -}}
{{- fail (printf "leaderElection.pod.candidateLabel is %s, but podLabels has no %s, so no pod would lead. Give it that value, or another for a preview." $election.pod.candidateLabel .) -}}
{{- end -}}
{{- end -}}
{{- range $app.ownProperties -}}
{{- include "leader-election.refuseProperty" (list . (list "SERVER_PORT")) -}}
{{- end -}}

{{- with .Values.autoscaling -}}
{{- if and .enabled (lt (int .maxReplicas) (.minReplicas | default 1 | int)) -}}
{{- fail "autoscaling.maxReplicas must be set, and be at least autoscaling.minReplicas." -}}
{{- end -}}
{{- end -}}

{{- $ports := list (dict "name" "http" "containerPort" .Values.containerPort) (dict "name" "management" "containerPort" .Values.managementPort) -}}
{{- $claims := list "the container name app" -}}
{{- range concat $ports (.Values.extraPorts | default list) -}}
{{- $claims = concat $claims (list (printf "the port name %s" .name) (printf "the container port %d/%s" (int .containerPort) (.protocol | default "TCP"))) -}}
{{- end -}}
{{- range $app.ports -}}
{{- $claims = append $claims (printf "the Service port %d/%s" (int .port) (.protocol | default "TCP")) -}}
{{- end -}}
{{- range concat (.Values.initContainers | default list) (.Values.sidecars | default list) -}}
{{- $claims = append $claims (printf "the container name %s" .name) -}}
{{- end -}}
{{- range $index, $claim := $claims -}}
{{- if has $claim (slice $claims 0 $index) }}{{ fail (printf "extraPorts, sidecars or initContainers use %s, which is taken." $claim) }}{{ end -}}
{{- end -}}
{{- end -}}
