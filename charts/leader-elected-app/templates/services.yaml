{{- $name := include "leader-elected-app.fullname" . -}}
{{- $leader := (include "leader-elected-app.election" . | fromJson).leaderService -}}
apiVersion: v1
kind: Service
{{ include "leader-elected-app.metadata" (list . $name .Values.service.annotations) }}
spec:
  type: {{ .Values.service.type }}
  ports:
    - {name: http, port: {{ int .Values.service.port }}, targetPort: http}
  selector:
    {{- include "leader-elected-app.selector" . | nindent 4 }}
{{- if $leader.enabled }}
---
apiVersion: v1
kind: Service
{{ include "leader-elected-app.metadata" (list . (printf "%s-leader" $name) dict) }}
spec:
  ports:
    - {name: http, port: {{ int .Values.service.port }}, targetPort: http}
  selector:
    {{- include "leader-elected-app.selector" . | nindent 4 }}
    {{ quote $leader.label }}: "true"
{{- end }}
