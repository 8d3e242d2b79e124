# Optional, for an account that has "patch" on pods for the leader's label or deletion cost. Limits it to just those.
# Replace "my-app", "my-namespace" and the label, then apply it as a cluster administrator. Needs Kubernetes 1.30.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: my-namespace.my-app
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods]}
  matchConditions:
    - name: account
      expression: request.userInfo.username == "system:serviceaccount:my-namespace:my-app"
  variables:
    - {name: lease, expression: '"my-namespace/my-app"'}
    - {name: label, expression: '"leaderelection.io/leader"'}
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
  name: my-namespace.my-app
spec:
  policyName: my-namespace.my-app
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: my-namespace}
