# What a platform team adds, with text that is easy to damage.
image: {repository: example.com/app, tag: "1"}
autoscaling:
  enabled: true
  minReplicas: 1
  maxReplicas: 7
  targetMemoryUtilizationPercentage: 70
  behavior: {scaleDown: {stabilizationWindowSeconds: 600}}
leaderElection:
  leaderService: {enabled: true}
commonLabels: {team: payments, cost-centre: 20260101, audited: true}
podLabels: {team: checkout}
command: [java, -jar, /app.jar]
args: ["--greeting=a: {{ b }} # <c>\n- é", 10000000, true, ""]
extraPorts:
  - {name: grpc, containerPort: 9090, servicePort: 90}
  - {name: gossip, containerPort: 9090, protocol: UDP}
env:
  - {name: TEMPLATE, value: "{{ .Release.Name }}"}
  - {name: KEY, valueFrom: {secretKeyRef: {name: "{{ .Release.Name }}-keys", key: key}}}
envFrom:
  - configMapRef: {name: "{{ .Release.Name }}-settings"}
imagePullSecrets: [{name: "{{ .Release.Name }}-registry"}]
volumes:
  - {name: keys, secret: {secretName: "{{ .Release.Name }}-keys"}}
initContainers:
  - {name: migrate, image: example.com/migrate:1, args: [--to, 20260101]}
  - {name: proxy, image: example.com/proxy:1, restartPolicy: Always}
sidecars:
  - name: logs
    image: example.com/logs:1
    env: [{name: FORMAT, value: "{{ .line }}"}, {name: PORT, value: 5140}]
    envFrom: [{configMapRef: {name: "{{ .Release.Name }}-settings"}}]
extraObjects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: texts, labels: {team: support}}
    data: {name: "{{ $labels.name }}\n---\nno: 1.10\n", "on": "yes", empty: "<no value>"}
  - |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: {{ .Release.Name }}-settings}
    ---
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: {{ .Release.Name }}}
    spec:
      defaultBackend: {service: {name: {{ .Release.Name }}, port: {name: http}}}
  - "{{ if false }}nothing{{ end }}"
