server.ssl: {key-store: /tls/keys.p12, key-store-password: changeit}
spring.security.user: {name: user, password: password}
management.endpoints.web.exposure.include: health, leaderelection
leader-election.drain-timeout: 30s
# Longer than the default drain timeout.
recorder.drain-millis: 12000
---
spring.config.activate.on-profile: patient
leader-election.drain-timeout: 60s
