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
{{- $elsewhere := ne .leaseNamespace .app.namespace -}}
{{- $rules := list -}}
{{- if .enabled -}}
{{- $onLeases := include "leader-election.leaseRules" . | fromYamlArray -}}
{{- if $elsewhere -}}
{{- include "leader-election.role" (list . .leaseNamespace (printf "%s.%s" .app.namespace .app.roleName) $onLeases) -}}
{{- else -}}
{{- $rules = $onLeases -}}
{{- end -}}
{{- with include "leader-election.podVerbs" . | fromJsonArray -}}
{{- $rules = append $rules (dict "apiGroups" (list "") "resources" (list "pods") "verbs" .) -}}
{{- end -}}
{{- end -}}
{{- with concat $rules (.app.extraRules | default list) -}}
{{- include "leader-election.role" (list $ $.app.namespace $.app.roleName .) -}}
{{- end -}}
{{- end -}}

{{/* Takes the settings, a namespace, a name and rules. */}}
{{- define "leader-election.role" -}}
{{- $app := (first .).app -}}
{{- $metadata := dict "namespace" (index . 1) "name" (index . 2) "labels" $app.labels }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{ toJson $metadata }}
rules:
  {{- range last . }}
  - {{ toJson . }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{ toJson $metadata }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote $metadata.name }}}
subjects:
  {{- /* With no namespace it is the binding's own, wherever Kustomize puts that. */}}
  - {kind: ServiceAccount, name: {{ quote $app.serviceAccount }}{{ if ne $metadata.namespace $app.namespace }}, namespace: {{ quote $app.namespace }}{{ end }}}
{{ end -}}

{{- define "leader-election.podVerbs" -}}
{{- $verbs := list -}}
{{- if or .fastFailover .leaderService.enabled .pod.candidateLabel }}{{ $verbs = list "list" "watch" }}{{ end -}}
{{- if or .deletionCost .leaderService.enabled }}{{ $verbs = append $verbs "patch" }}{{ end -}}
{{- toJson $verbs -}}
{{- end -}}

{{- define "leader-election.leaseRules" -}}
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
