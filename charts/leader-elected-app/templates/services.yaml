{{- $election := include "leader-elected-app.election" . | fromJson -}}
apiVersion: v1
kind: Service
{{ include "leader-elected-app.metadata" (list . $election.app.name .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type | default "ClusterIP" }}
  ports: {{ toJson $election.app.ports }}
  selector: {{ toJson $election.app.selector }}
{{ include "leader-election.leaderService" $election }}
