# A number or a flag may be quoted, except in Kubernetes' own objects, such as volumes and sidecars.
# Quote text that looks like either: YAML turns 1.0 into 1, and on into true, before the chart can see it.

# null or "" leaves the number to an autoscaler of your own. In a parent chart's values.yaml, Helm 4.2 ignores null.
# The upgrade that hands the number over can drop to one replica until the autoscaler acts.
# While the chart sets the number, Helm 4 needs --force-conflicts to upgrade after "kubectl scale".
replicaCount: 2

# A HorizontalPodAutoscaler, in place of replicaCount. A percentage is of resources.requests; 0 turns it off.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 5
  targetCPUUtilizationPercentage: 80
  targetMemoryUtilizationPercentage: 0
  # More metrics, and the behavior, as in autoscaling/v2.
  metrics: []
  behavior: {}

image:
  # Required: an image whose application has the starter and a web server.
  repository: ""
  # Required, unless there is a digest. Quote a tag with a dot: YAML reads 1.0 as the number 1.
  tag: ""
  # As in sha256:4f1c... It decides over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# A key set here wins over the same key in global.leaderElection, which wins over application.yaml.
# The default shown applies where none of them has the key.
# A duration is 30, 30s, 500ms or 1m30s.
# An image refuses a property that is newer than its starter.
leaderElection: {}
#  enabled: true
#  # Must be true to turn the election off with several replicas, since each then leads,
#  # or to change the Lease in a rolling update.
#  allowMultipleLeaders: false
#  # The name of the Lease. By default, that of the Deployment. Not in global.
#  id: ""
#  # Of the Lease. By default, the pod's own. Another gets a Role of its own.
#  namespace: ""
#  # false makes every replica a follower.
#  candidate: true
#  # These two may use $(POD_NAME), and the address $(POD_IP).
#  identity: ""
#  address: ""
#  pod:
#    name: ""
#    # As in role=active: a pod without this label only follows. Set the key in podLabels. Grants list and watch on pods.
#    candidateLabel: ""
#  # Whether a job's last error is stored with its message, for all who may read the Lease.
#  storeErrorMessages: false
#  # For the rollout that replaces Spring Cloud Kubernetes' elector. Keep its permissions in rbac.extraRules.
#  migrateFromConfigMap: false
#  # The role in Spring Integration's events.
#  role: leader
#  leaseDuration: 15s
#  renewDeadline: 10s
#  retryPeriod: 2s
#  drainTimeout: 10s
#  # false keeps followers out of the Service, at a price. Prefer leaderService.
#  followersReady: true
#  # Keeps a new pod unready until it has reached the API server once.
#  waitForApiServer: false
#  # How many shards keys are spread over, up to 1024. 0 is off. Grants list and watch on all Leases.
#  shards: 0
#  # exit, recover, fail-liveness or rejoin. Choose recover for a service that takes traffic.
#  onLost: exit
#  # Takes over as soon as the leader's container is reported dead. Grants list and watch on pods.
#  fastFailover: true
#  # Records changes of leader as Kubernetes Events. Grants create on events.
#  events: true
#  # Passes a request for a @LeaderOnly handler to the leader or its key's owner. Needs no further permission.
#  forwarding:
#    enabled: false
#    wait: 5s
#    maxBody: 1MB
#  # A second Service, NAME-leader, that selects the leader alone. Grants list, watch and patch on pods.
#  leaderService:
#    enabled: false
#    label: leaderelection.io/leader
#  # Makes a scale-down remove followers first. 0 is off; 1000 by default with leaderService. Grants patch on pods.
#  deletionCost: 0

global: {}

# Objects are named after the release, plus this name or the chart's alias.
nameOverride: ""
fullnameOverride: ""

containerPort: 8080
# Actuator's port, which only serviceMonitor's headless Service names.
managementPort: 8081
# As in {name: grpc, containerPort: 9090, protocol: TCP}. A servicePort adds it to the Service and the leader Service.
extraPorts: []

service:
  type: ClusterIP
  port: 80
  annotations: {}

probes:
  # Where the application serves Actuator's health endpoint on the management port.
  healthPath: /actuator/health
  # HTTPS if that port has TLS, as it does with server.ssl unless management.server.ssl.enabled is false.
  scheme: HTTP
  startup: {periodSeconds: 2, timeoutSeconds: 3, failureThreshold: 150}
  liveness: {periodSeconds: 5, timeoutSeconds: 3, failureThreshold: 3}
  readiness: {periodSeconds: 2, timeoutSeconds: 3, failureThreshold: 2}

# How long a deleted pod keeps serving while Services drop it. Left out before Kubernetes 1.30.
preStopSeconds: 5
# By default, the pre-stop wait, the drain, the release, and 30 s for the web server.
terminationGracePeriodSeconds: null
# By default, a rolling update that suits followersReady.
strategy: {}

# Rendered if more than one replica may run, unless followersReady is false.
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

serviceAccount:
  create: true
  name: ""
  annotations: {}

rbac:
  create: true
  # What the application itself needs, in the same Role.
  extraRules: []

flowSchema:
  # Keeps other workloads' requests from crowding out the election's. Installing it needs cluster-wide rights.
  create: false

admissionPolicy:
  # Limits "patch" on pods to the leader's label and the starter's annotations. Installing it needs cluster-wide rights.
  create: false

# These two need the Prometheus Operator. The labels are those that your Prometheus selects by.
serviceMonitor:
  enabled: false
  path: /actuator/prometheus
  # By default, Prometheus' own.
  interval: null
  # How Prometheus checks the certificate, if probes.scheme is HTTPS.
  tlsConfig: {}
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  # For every alert, beside namespace and severity.
  alertLabels: {}
  # By the names in alerts.yaml. A threshold replaces the number that ends the rule.
  alerts: {}
  #  ScheduledJobOverdue: {threshold: 14400, for: 5m, severity: critical}
  #  LeaderFlapping: {enabled: false}

command: []
args: []
# In env, envFrom, volumes and imagePullSecrets, another object's name may be a template: "{{ .Release.Name }}-settings".
env: []
envFrom: []
resources: {}
# For every object and pod. Never part of a selector.
commonLabels: {}
# For the Deployment.
annotations: {}
podAnnotations: {}
podLabels: {}
volumes: []
volumeMounts: []

# Whole containers, each with its own securityContext. An init container with restartPolicy: Always is a native sidecar.
sidecars: []
initContainers: []
# More objects, such as an Ingress. A map is taken as it is, and a string is a template.
extraObjects: []

nodeSelector: {}
tolerations: []
# Added to the preferred anti-affinity. A podAntiAffinity here replaces it.
affinity: {}
topologySpreadConstraints: []
priorityClassName: ""

# On OpenShift, set runAsUser and runAsGroup to "".
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
