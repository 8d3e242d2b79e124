{{/* Refuses what neither the schema nor the library can: values of this chart that are wrong only together. */}}
{{- define "leader-elected-app.checks" -}}
{{- if eq (int .Values.containerPort) (int .Values.managementPort) -}}
{{- fail "managementPort must differ from containerPort, or the Service would expose Actuator." -}}
{{- end -}}
{{- if and (not .Values.serviceAccount.create) (not .Values.serviceAccount.name) -}}
{{- fail "serviceAccount.name is required when serviceAccount.create is false." -}}
{{- end -}}

{{- range list "app.kubernetes.io/name" "app.kubernetes.io/instance" -}}
{{- if hasKey ($.Values.podLabels | default dict) . -}}
{{- fail (printf "podLabels must not set %s, which the chart's Services select by." .) -}}
{{- end -}}
{{- end -}}
{{- range (include "leader-elected-app.election" . | fromJson).app.ownProperties -}}
{{- include "leader-election.refuseProperty" (list . (list "SERVER_PORT")) -}}
{{- end -}}
{{- end -}}
