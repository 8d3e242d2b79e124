{{/* Gives quoted numbers and flags their type. A template calls this, or the next, before it reads one. */}}
{{- define "leader-elected-app.unquote" -}}
{{- range pick .Values "autoscaling" "podDisruptionBudget" "rbac" "flowSchema" "admissionPolicy" "serviceMonitor" "prometheusRule" "podSecurityContext" "securityContext" -}}
{{- include "leader-election.unquote" (list .) -}}
{{- end -}}
{{- include "leader-election.unquote" (list .Values.serviceAccount "create") -}}
{{- range .Values.extraPorts }}{{ include "leader-election.unquote" (list . "containerPort") }}{{ end -}}
{{- end -}}

{{/* The library's checked settings, as JSON. */}}
{{- define "leader-elected-app.election" -}}
{{- include "leader-elected-app.unquote" . -}}
{{- $name := include "leader-elected-app.fullname" . -}}
{{- $ownProperties := list -}}
{{- range .Values.env }}{{ $ownProperties = append $ownProperties .name }}{{ end -}}
{{- range concat (.Values.command | default list) (.Values.args | default list) -}}
{{- with regexFind "^-[-D][^=]+" (toString .) }}{{ $ownProperties = append $ownProperties (substr 2 -1 .) }}{{ end -}}
{{- end -}}
{{- $ports := list (dict "name" "http" "port" .Values.service.port "targetPort" "http") -}}
{{- range .Values.extraPorts -}}
{{- if .servicePort }}{{ $ports = append $ports (merge (dict "port" .servicePort "targetPort" .name) (pick . "name" "protocol")) }}{{ end -}}
{{- end -}}
{{- include "leader-election.settings" (dict "root" . "name" $name "roleName" $name
      "serviceAccount" (include "leader-elected-app.serviceAccount" .) "extraRules" .Values.rbac.extraRules
      "selector" (include "leader-elected-app.selector" .) "labels" (include "leader-elected-app.labels" .)
      "managementPort" .Values.managementPort "probePort" "management" "healthPath" .Values.probes.healthPath "probes" .Values.probes
      "preStopSeconds" (int .Values.preStopSeconds) "gracePeriodSeconds" .Values.terminationGracePeriodSeconds
      "scheme" .Values.probes.scheme "disruptionBudget" .Values.podDisruptionBudget.enabled
      "otherRoles" (not (and .Values.rbac.create .Values.serviceAccount.create))
      "ports" $ports "strategy" .Values.strategy "ownProperties" $ownProperties) -}}
{{- end -}}
