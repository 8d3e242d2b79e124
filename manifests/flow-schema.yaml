# Optional. Gives the election's requests the priority of the control plane's own elections, so that other
# workloads cannot crowd them out. Replace "my-app" and "my-namespace", then apply it as a cluster administrator.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: my-namespace.my-app
spec:
  priorityLevelConfiguration: {name: leader-election}
  # Before "service-accounts", which has 9000.
  matchingPrecedence: 1000
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - kind: ServiceAccount
          serviceAccount: {namespace: my-namespace, name: my-app}
      resourceRules:
        - apiGroups: [coordination.k8s.io]
          resources: [leases]
          namespaces: [my-namespace]
          verbs: [get, list, watch, create, update]
