apiVersion: v2
name: leader-elected-app
description: Deploys any Spring Boot image that has the leader election starter.
type: application
version: 0.4.0
dependencies:
  # Kept in charts/ below this file, so that a fresh clone installs with no dependency step.
  - {name: leader-election, version: 0.4.0}
