{{- include "leader-elected-app.unquote" . -}}
{{- if (.Values.serviceMonitor).enabled -}}
{{- $name := include "leader-elected-app.fullname" . -}}
{{- $monitor := .Values.serviceMonitor -}}
{{- $selector := include "leader-elected-app.selector" . | fromYaml -}}
{{- $marker := dict "leaderelection.io/metrics" "true" -}}
{{- /* Headless, so that Actuator gets no address beyond the pods' own. */ -}}
apiVersion: v1
kind: Service
{{ include "leader-elected-app.metadata" (list . (include "leader-election.serviceName" (list $name "metrics")) dict $marker) }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  ports:
    - {name: management, port: {{ int .Values.managementPort }}, targetPort: management}
  selector: {{ toJson $selector }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "leader-elected-app.metadata" (list . $name dict $monitor.labels) }}
spec:
  selector:
    matchLabels: {{ merge (dict) $selector $marker | toJson }}
  endpoints:
    - port: management
      path: {{ $monitor.path | default "/actuator/prometheus" | toJson }}
      {{- if eq (toString .Values.probes.scheme | upper) "HTTPS" }}
      scheme: https
      {{- end }}
      {{- with $monitor.tlsConfig }}
      tlsConfig: {{ toJson . }}
      {{- end }}
      {{- with $monitor.interval }}
      interval: {{ printf "%dms" (include "leader-election.millis" (list "serviceMonitor.interval" .) | int64) }}
      {{- end }}
{{- end }}
