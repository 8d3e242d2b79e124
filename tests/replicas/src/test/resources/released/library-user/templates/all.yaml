{{- $required := dict "root" . "name" "orders" "serviceAccount" "orders-account" "selector" "app: orders" -}}
{{- $election := include "leader-election.settings" (merge $required (.Values.description | default dict)) | fromJson -}}
{{ include "leader-election.rbac" $election }}
{{ include "leader-election.leaderService" $election }}
{{ include "leader-election.flowSchema" $election }}
{{ include "leader-election.admissionPolicy" $election }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: orders}
spec:
  {{- include "leader-election.strategy" $election | nindent 2 }}
  template:
    spec:
      {{- include "leader-election.gracePeriod" $election | nindent 6 }}
      containers:
        - name: orders
          env:
            {{- include "leader-election.env" $election | nindent 12 }}
          {{- include "leader-election.probes" $election | nindent 10 }}
          {{- include "leader-election.preStop" $election | nindent 10 }}
