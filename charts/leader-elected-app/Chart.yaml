apiVersion: v2
name: leader-elected-app
description: Deploys any Spring Boot image that has the leader election starter.
type: application
version: 0.2.0
