# Every optional key of the argument of leader-election.settings in 0.2.0, for the chart library-user.
description:
  labels: {team: shop}
  maxReplicas: 3
  ports: [{name: web, port: 8000, targetPort: 8080}]
  managementPort: 9091
  probePort: 9092
  healthPath: /manage/health
  probes: {startup: {periodSeconds: 12}, liveness: {timeoutSeconds: 23}, readiness: {failureThreshold: 34}}
  preStopSeconds: 8
  gracePeriodSeconds: 200
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2, maxSurge: 3}}
  ownProperties: [GREETING]
  roleName: orders-role
  extraRules: [{apiGroups: [""], resources: [secrets], verbs: [get]}]
