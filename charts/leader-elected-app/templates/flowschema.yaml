{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- if and (.Values.flowSchema | default dict).create $election.enabled -}}
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  # A FlowSchema has no namespace, so its name includes the release's.
  name: {{ printf "%s.%s" .Release.Namespace (include "leader-elected-app.fullname" .) | quote }}
  labels:
    {{- include "leader-elected-app.selector" . | nindent 4 }}
    app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
spec:
  priorityLevelConfiguration: {name: leader-election}
  matchingPrecedence: 1000
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount:
            namespace: {{ quote .Release.Namespace }}
            name: {{ include "leader-elected-app.serviceAccount" . | quote }}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: [{{ quote .Release.Namespace }}]
          verbs: [get, list, watch, create, update]
{{- end }}
