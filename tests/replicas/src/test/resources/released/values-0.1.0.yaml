# Every key of the chart in 0.1.0, away from its default where the other values allow that.
enabled: true
replicaCount: 4
image: {repository: example.com/shop, tag: "2.1", pullPolicy: Always}
imagePullSecrets: [{name: registry}]
leaderElection:
  enabled: true
  allowMultipleLeaders: true
  id: shop-lease
  leaseDuration: 30s
  renewDeadline: 20s
  retryPeriod: 3s
  drainTimeout: 25s
  followersReady: true
  onLost: rejoin
  fastFailover: false
  events: false
  leaderService: {enabled: true, label: example.com/leader}
  deletionCost: 77
nameOverride: till
fullnameOverride: shop-till
containerPort: 9090
managementPort: 9091
service: {type: NodePort, port: 8000, annotations: {on-service: "1"}}
probes:
  healthPath: /manage/health
  startup: {initialDelaySeconds: 11, periodSeconds: 12, timeoutSeconds: 13, failureThreshold: 14}
  liveness: {initialDelaySeconds: 21, periodSeconds: 22, timeoutSeconds: 23, failureThreshold: 24}
  readiness: {initialDelaySeconds: 31, periodSeconds: 32, timeoutSeconds: 33, failureThreshold: 34}
preStopSeconds: 8
terminationGracePeriodSeconds: 200
strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2, maxSurge: 3}}
podDisruptionBudget: {enabled: true, maxUnavailable: 50%}
serviceAccount: {create: true, name: shop-account, annotations: {on-account: "1"}}
rbac:
  create: true
  extraRules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
env: [{name: GREETING, value: hello}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
envFrom: [{configMapRef: {name: settings}}]
resources: {limits: {memory: 512Mi}, requests: {cpu: 100m}, claims: [{name: device}]}
annotations: {on-deployment: "1"}
podAnnotations: {on-pod: "1"}
podLabels: {team: shop}
volumes: [{name: cache, emptyDir: {medium: Memory}}]
volumeMounts: [{name: cache, mountPath: /cache}]
nodeSelector: {disk: fast}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: rack}]
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
priorityClassName: important
podSecurityContext: {runAsUser: 1000}
securityContext: {readOnlyRootFilesystem: false}
