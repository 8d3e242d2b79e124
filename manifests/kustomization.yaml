# A base for any namespace. The other files here are optional and name their namespace, so they are not part of it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - leader-election.yaml
