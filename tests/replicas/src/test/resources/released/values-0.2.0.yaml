# The keys that 0.2.0 added, away from their defaults. These are laid over the earlier file.
autoscaling:
  enabled: true
  minReplicas: 3
  maxReplicas: 9
  targetCPUUtilizationPercentage: 60
  targetMemoryUtilizationPercentage: 70
  metrics: [{type: Pods, pods: {metric: {name: queue}, target: {type: AverageValue, averageValue: 10}}}]
  behavior: {scaleDown: {stabilizationWindowSeconds: 600}}
image: {digest: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
leaderElection: {waitForApiServer: true, shards: 64}
extraPorts: [{name: grpc, containerPort: 7070, servicePort: 70, protocol: UDP}]
flowSchema: {create: true}
admissionPolicy: {create: true}
serviceMonitor: {enabled: true, path: /manage/prometheus, interval: 20s, labels: {on-monitor: "1"}}
prometheusRule: {enabled: true, labels: {on-rule: "1"}}
command: [java, -jar, /app.jar]
args: [--greeting=hello]
commonLabels: {on-all: "1"}
initContainers: [{name: migrate, image: example.com/migrate:1}]
sidecars: [{name: logs, image: example.com/logs:1, envFrom: [{configMapRef: {name: "{{ .Release.Name }}-logs"}}]}]
extraObjects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: as-map}}
  - "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Release.Name }}-as-text}}"
