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
          namespaces: [{{ quote .leaseNamespace }}]
          verbs: [get, list, watch, create, update]
{{ end -}}
{{- end -}}

{{/* A Role cannot narrow "patch" on pods to a field, so this does. */}}
{{- define "leader-election.admissionPolicy" -}}
{{- if and .enabled (or .leaderService.enabled .deletionCost) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ include "leader-election.clusterName" . }}
  labels: {{ toJson .app.labels }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods]}
  matchConditions:
    - name: account
      expression: {{ printf "request.userInfo.username == %q" (printf "system:serviceaccount:%s:%s" .app.namespace .app.serviceAccount) | toJson }}
  variables:
    - {name: lease, expression: {{ printf "%s/%s" .leaseNamespace .id | quote | toJson }}}
    - {name: label, expression: {{ quote .leaderService.label | toJson }}}
    - {name: annotations, expression: '["leaderelection.io/lease", "controller.kubernetes.io/pod-deletion-cost"]'}
  validations:
    - message: This account may change only the pods of its own election.
      expression: >-
        request.userInfo.username.endsWith(":" + oldObject.spec.?serviceAccountName.orValue(""))
        || oldObject.metadata.?annotations[?"leaderelection.io/lease"].orValue("") == variables.lease
    - message: This account may not change a pod's spec.
      expression: object.spec == oldObject.spec
    - message: This account may change no label but the leader's.
      expression: >-
        [object, oldObject].all(pod, pod.metadata.?labels.orValue({}).all(key,
        key == variables.label || object.metadata.?labels[?key] == oldObject.metadata.?labels[?key]))
    - message: This account may change no annotation but the election's.
      expression: >-
        [object, oldObject].all(pod, pod.metadata.?annotations.orValue({}).all(key,
        key in variables.annotations || object.metadata.?annotations[?key] == oldObject.metadata.?annotations[?key]))
    - message: This account may not change a pod's finalizers, owners or generateName.
      expression: >-
        object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
        && object.metadata.?generateName == oldObject.metadata.?generateName
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ include "leader-election.clusterName" . }}
  labels: {{ toJson .app.labels }}
spec:
  policyName: {{ include "leader-election.clusterName" . }}
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ quote .app.namespace }}}
{{ end -}}
{{- end -}}
