# Values that make the sample a controller with a webhook. Give them after values.yaml:
#   helm install sample charts/leader-elected-app -f sample-app/values.yaml -f sample-app/controller-values.yaml ...
env:
  - name: SPRING_PROFILES_ACTIVE
    value: controller
service:
  port: 443
probes:
  scheme: HTTPS
rbac:
  extraRules:
    - apiGroups: [""]
      resources: [configmaps]
      verbs: [get, list, watch, create, update, delete]
    - apiGroups: [""]
      resources: [secrets]
      resourceNames: [sample-certificate]
      verbs: [get, list, watch, update]
    - apiGroups: [""]
      resources: [secrets]
      verbs: [create]
extraObjects:
  # The leader fills in the caBundle.
  - |
    {{- $name := printf "%s.sample-certificate" .Release.Namespace }}
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata: {name: {{ $name }}}
    webhooks:
      - name: mirrors.sample.leaderelection.io
        admissionReviewVersions: [v1]
        sideEffects: None
        clientConfig:
          service: {namespace: {{ quote .Release.Namespace }}, name: {{ include "leader-elected-app.fullname" . | quote }}, path: /validate}
        namespaceSelector:
          matchLabels: {kubernetes.io/metadata.name: {{ quote .Release.Namespace }}}
        objectSelector:
          matchExpressions: [{key: sample.leaderelection.io/mirror, operator: Exists}]
        rules:
          - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: {{ $name }}}
    rules:
      - apiGroups: [admissionregistration.k8s.io]
        resources: [validatingwebhookconfigurations]
        resourceNames: [{{ $name }}]
        verbs: [get, list, watch, update]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: {{ $name }}}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
    subjects:
      - kind: ServiceAccount
        namespace: {{ quote .Release.Namespace }}
        name: {{ include "leader-elected-app.serviceAccount" . | quote }}
