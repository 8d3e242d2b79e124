{{/* These objects have no namespace, so their names include the release's. */}}
{{- define "leader-election.clusterName" -}}
{{- printf "%s.%s" .app.namespace .app.name | quote -}}
{{- end -}}

{{- define "leader-election.flowSchema" -}}
{{- if .enabled }}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: {{ include "leader-election.clusterName" . }}
  labels: {{ toJson .app.labels }}
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 1000
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {namespace: {{ quote .app.namespace }}, name: {{ quote .app.serviceAccount }}}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: [{{ quote .app.namespace }}]
          verbs: [get, list, watch, create, update]
{{ end -}}
{{- end -}}
