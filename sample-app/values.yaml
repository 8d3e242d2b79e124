# Values for charts/leader-elected-app that deploy the sample.
replicaCount: 3
image:
  repository: localhost/sample-app
  tag: dev
env:
  - name: SAMPLE_SECRETNAME
    value: sample-credential
rbac:
  extraRules:
    - apiGroups: [""]
      resources: [secrets]
      resourceNames: [sample-credential]
      verbs: [get, update]
    - apiGroups: [""]
      resources: [secrets]
      verbs: [create]
