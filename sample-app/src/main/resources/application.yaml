spring:
  application:
    name: sample-app

leader-election:
  lease-duration: 15s
  renew-deadline: 10s
  retry-period: 2s
  forwarding:
    enabled: true

sample:
  rotation-period: 10s
  # With no secret-name the credential stays in memory, so a local run touches no cluster.

management:
  endpoints:
    web:
      exposure:
        include: health, info, metrics, leaderelection
  endpoint:
    health:
      # Boot 3.5 does this by itself only in a pod.
      probes:
        enabled: true
      show-components: always
      show-details: always
      # The probe groups follow the two settings above only once they are declared.
      group:
        liveness:
          include: livenessState
        readiness:
          include: readinessState
