{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- /* With only the leader Ready, a budget would refuse every eviction. */ -}}
{{- if and .Values.podDisruptionBudget.enabled $election.app.severalReplicas $election.followersReady -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "leader-elected-app.metadata" (list . (include "leader-elected-app.fullname" .) dict) }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable | default 1 }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "leader-elected-app.selector" . | nindent 6 }}
{{- end }}
