{{/* Takes the settings and the object's name. */}}
{{- define "leader-election.metadata" -}}
{{- $app := (index . 0).app -}}
metadata:
  name: {{ index . 1 | quote }}
  namespace: {{ quote $app.namespace }}
  labels: {{ toJson $app.labels }}
{{- end -}}

{{/* The Role, with only what the settings need, and its binding. */}}
{{- define "leader-election.rbac" -}}
{{- if or .enabled .app.extraRules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "leader-election.metadata" (list . .app.roleName) }}
rules:
  {{- if .enabled }}
  {{- include "leader-election.rules" . | nindent 2 }}
  {{- end }}
  {{- range .app.extraRules }}
  - {{ toJson . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "leader-election.metadata" (list . .app.roleName) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote .app.roleName }}}
subjects:
  {{- /* With no namespace it is the binding's own, wherever Kustomize puts that. */}}
  - {kind: ServiceAccount, name: {{ quote .app.serviceAccount }}}
{{ end -}}
{{- end -}}

{{- define "leader-election.rules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ quote .id }}]
  verbs: [get, list, watch, create, update]
{{- if .shards }}
{{- $leases := list (printf "%s-shards" .id) }}
{{- range until 100 }}{{ $leases = append $leases (printf "%s-member-%d" $.id .) }}{{ end }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list, watch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: {{ toJson $leases }}
  verbs: [get, create, update]
{{- end }}
{{- $podVerbs := list }}
{{- if or .fastFailover .leaderService.enabled }}{{ $podVerbs = list "list" "watch" }}{{ end }}
{{- if or .deletionCost .leaderService.enabled }}{{ $podVerbs = append $podVerbs "patch" }}{{ end }}
{{- with $podVerbs }}
- apiGroups: [""]
  resources: [pods]
  verbs: {{ toJson . }}
{{- end }}
{{- if .events }}
- apiGroups: [""]
  resources: [events]
  verbs: [create]
{{- end }}
{{- end -}}

{{- define "leader-election.leaderService" -}}
{{- if .leaderService.enabled }}
---
apiVersion: v1
kind: Service
{{ include "leader-election.metadata" (list . (include "leader-election.serviceName" (list .app.name "leader"))) }}
spec:
  ports: {{ toJson .app.ports }}
  selector: {{ merge (dict .leaderService.label "true") .app.selector | toJson }}
{{ end -}}
{{- end -}}
