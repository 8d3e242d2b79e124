# What an application with the starter needs, for people who keep their own Deployment.
# Replace "my-app" and the image, then: kubectl apply --namespace NAMESPACE -f leader-election.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: my-app
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: my-app-leader-election
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [my-app]
    verbs: [get, list, watch, create, update]
  # Only for fast failover.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  # Only for Kubernetes Events on the Lease.
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: my-app-leader-election
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: my-app-leader-election}
subjects:
  - {kind: ServiceAccount, name: my-app}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: my-app
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: my-app}
  template:
    metadata:
      labels: {app.kubernetes.io/name: my-app}
    spec:
      serviceAccountName: my-app
      # The drain (10 s), the release (5 s) and the web server's graceful shutdown (30 s).
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: app
          image: example.com/my-app:1
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_REVISION, valueFrom: {fieldRef: {fieldPath: "metadata.labels['pod-template-hash']"}}}
            - {name: MANAGEMENT_SERVER_PORT, value: "8081"}
            # A value in application.yaml that differs from one of these stops startup.
            - {name: ELECTIONPOD_FIXED, value: "enabled,lease-name,namespace"}
            - {name: LEADERELECTION_ENABLED, value: "true"}
            - {name: LEADERELECTION_LEASENAME, value: my-app}
            - {name: LEADERELECTION_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            # An overlay that renames the account must rename the Lease too, or its application could share it with another.
            - {name: ELECTIONPOD_BASENAME, value: my-app}
            - {name: ELECTIONPOD_ACCOUNT, valueFrom: {fieldRef: {fieldPath: spec.serviceAccountName}}}
            # A value in application.yaml wins over this one.
            - {name: ELECTIONPOD_DEFAULTS, value: fast-failover}
            - {name: LEADERELECTION_FASTFAILOVER, value: "true"}
            # The starter refuses settings that these rule out. Change them with the grace period, the strategy and the Role.
            - {name: ELECTIONPOD_GRACESECONDS, value: "45"}
            - {name: ELECTIONPOD_NEEDSREADYFOLLOWERS, value: "true"}
            - {name: ELECTIONPOD_ROLELACKS, value: "shards,patch-pods"}
          startupProbe:
            httpGet: {port: 8081, path: /actuator/health/liveness}
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 150
          livenessProbe:
            httpGet: {port: 8081, path: /actuator/health/liveness}
            periodSeconds: 5
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {port: 8081, path: /actuator/health/readiness}
            periodSeconds: 2
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
