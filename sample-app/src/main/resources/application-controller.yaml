server.ssl.bundle: webhook

# No request of a controller is for the leader.
leader-election.forwarding.enabled: false

sample.certificate:
  secret-name: sample-certificate
  rotation-period: 1d

management.endpoint.health.group.readiness.include: readinessState, servedCertificate
