{{/* The library's checked settings, as JSON. */}}
{{- define "leader-elected-app.election" -}}
{{- $name := include "leader-elected-app.fullname" . -}}
{{- $ownProperties := list -}}
{{- range .Values.env }}{{ $ownProperties = append $ownProperties .name }}{{ end -}}
{{- include "leader-election.settings" (dict "root" . "name" $name "roleName" $name
      "serviceAccount" (include "leader-elected-app.serviceAccount" .) "extraRules" .Values.rbac.extraRules
      "selector" (include "leader-elected-app.selector" .) "labels" (include "leader-elected-app.labels" .)
      "managementPort" .Values.managementPort "probePort" "management" "healthPath" .Values.probes.healthPath "probes" .Values.probes
      "preStopSeconds" (int .Values.preStopSeconds) "gracePeriodSeconds" .Values.terminationGracePeriodSeconds
      "strategy" .Values.strategy "ownProperties" $ownProperties) -}}
{{- end -}}
