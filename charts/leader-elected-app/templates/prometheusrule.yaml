{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- if and (.Values.prometheusRule).enabled $election.enabled -}}
{{- /* Each meter is narrowed to this Lease, or every release would alert for all the others. */ -}}
{{- $meter := `(leader_election_\w+)(?:\{(?:lease="[^"]*"|([^}]*))\})?` -}}
{{- $narrowed := printf `${1}{lease="%s/%s",${2}}` .Release.Namespace $election.id -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "leader-elected-app.metadata" (list . $election.app.name dict .Values.prometheusRule.labels) }}
spec:
  {{- regexReplaceAll $meter (.Files.Get "alerts.yaml") $narrowed | replace ",}" "}" | fromYaml | toYaml | nindent 2 }}
{{- end }}
