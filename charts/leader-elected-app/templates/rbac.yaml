{{- $name := include "leader-elected-app.fullname" . -}}
{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- if and .Values.rbac.create (or $election.enabled .Values.rbac.extraRules) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "leader-elected-app.metadata" (list . $name dict) }}
rules:
  {{- if $election.enabled }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ quote $election.id }}]
    verbs: [get, list, watch, create, update]
  {{- if $election.shards }}
  {{- $leases := list (printf "%s-shards" $election.id) }}
  {{- range until 100 }}{{ $leases = append $leases (printf "%s-member-%d" $election.id .) }}{{ end }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: {{ toJson $leases }}
    verbs: [get, create, update]
  {{- end }}
  {{- $podVerbs := list }}
  {{- if or $election.fastFailover $election.leaderService.enabled }}{{ $podVerbs = list "list" "watch" }}{{ end }}
  {{- if or $election.deletionCost $election.leaderService.enabled }}{{ $podVerbs = append $podVerbs "patch" }}{{ end }}
  {{- with $podVerbs }}
  - apiGroups: [""]
    resources: [pods]
    verbs: {{ toJson . }}
  {{- end }}
  {{- if $election.events }}
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  {{- end }}
  {{- end }}
  {{- range .Values.rbac.extraRules }}
  - {{ toJson . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "leader-elected-app.metadata" (list . $name dict) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote $name }}}
subjects:
  - kind: ServiceAccount
    name: {{ include "leader-elected-app.serviceAccount" . | quote }}
    namespace: {{ quote .Release.Namespace }}
{{- end }}
