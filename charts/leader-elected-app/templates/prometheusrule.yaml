{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- if and (.Values.prometheusRule).enabled $election.enabled -}}
{{- /* Each meter is narrowed to this Lease, or every release would alert for all the others. */ -}}
{{- $meter := `(leader_election_\w+)(?:\{(?:lease="[^"]*"|([^}]*))\})?` -}}
{{- $narrowed := printf `${1}{lease="%s/%s",${2}}` $election.leaseNamespace $election.id -}}
{{- $group := (regexReplaceAll $meter (.Files.Get "alerts.yaml") $narrowed | replace ",}" "}" | fromYaml).groups | first -}}
{{- $changes := .Values.prometheusRule.alerts | default dict -}}
{{- $common := merge (include "leader-election.textMap" .Values.prometheusRule.alertLabels | fromJson) (dict "namespace" .Release.Namespace) -}}
{{- $names := list -}}
{{- $rules := list -}}
{{- range $rule := $group.rules -}}
{{- $names = append $names .alert -}}
{{- $change := include "leader-election.textMap" (get $changes .alert | default dict) | fromJson -}}
{{- $_ := mergeOverwrite .labels $common -}}
{{- with $change.severity }}{{ $_ := set $rule.labels "severity" . }}{{ end -}}
{{- with $change.for }}{{ $_ := set $rule "for" (regexReplaceAll "([0-9])$" . "${1}s") }}{{ end -}}
{{- with $change.threshold -}}
{{- $end := `([<>] )[0-9]+\s*$` -}}
{{- if not (regexMatch $end $rule.expr) }}{{ fail (printf "The alert %s has no threshold. Set its \"for\"." $rule.alert) }}{{ end -}}
{{- $_ := set $rule "expr" (regexReplaceAll $end $rule.expr (printf "${1}%s" .)) -}}
{{- end -}}
{{- if ne (toString $change.enabled | lower) "false" }}{{ $rules = append $rules $rule }}{{ end -}}
{{- end -}}
{{- range keys $changes -}}
{{- if not (has . $names) }}{{ fail (printf "prometheusRule.alerts has no alert %q. It has: %s." . (join ", " $names)) }}{{ end -}}
{{- end -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "leader-elected-app.metadata" (list . $election.app.name dict .Values.prometheusRule.labels) }}
spec:
  {{- dict "groups" (list (set $group "rules" $rules)) | toYaml | nindent 2 }}
{{- end }}
