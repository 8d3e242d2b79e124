{{- include "leader-elected-app.checks" . -}}
{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- $selector := $election.app.selector -}}
{{- $tag := include "leader-election.exactText" (list "image.tag" .Values.image.tag) -}}
{{- $ownTmp := true -}}
{{- range .Values.volumeMounts }}{{ if eq (clean .mountPath) "/tmp" }}{{ $ownTmp = false }}{{ end }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "leader-elected-app.metadata" (list . (include "leader-elected-app.fullname" .) .Values.annotations) }}
spec:
  {{- /* Left out, it belongs to whoever scales the Deployment. */}}
  {{- if not (kindIs "invalid" .Values.replicaCount) }}
  replicas: {{ int .Values.replicaCount }}
  {{- end }}
  {{- include "leader-election.strategy" $election | nindent 2 }}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ include "leader-election.textMap" (merge (dict) $selector (.Values.podLabels | default dict)) }}
      {{- with .Values.podAnnotations }}
      annotations: {{ include "leader-election.textMap" . }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "leader-elected-app.serviceAccount" . | quote }}
      # A Service named "server" or "leader-election" would otherwise set Spring properties.
      enableServiceLinks: false
      {{- include "leader-election.gracePeriod" $election | nindent 6 }}
      {{- $affinity := deepCopy (.Values.affinity | default dict) }}
      {{- if and $election.app.severalReplicas (not (hasKey $affinity "podAntiAffinity")) }}
      {{- $term := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" $selector) }}
      {{- $_ := set $affinity "podAntiAffinity" (dict "preferredDuringSchedulingIgnoredDuringExecution" (list (dict "weight" 100 "podAffinityTerm" $term))) }}
      {{- end }}
      {{- with $affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ include "leader-election.textMap" . }}
      {{- end }}
      {{- range $key, $value := pick .Values "imagePullSecrets" "tolerations" "topologySpreadConstraints" "priorityClassName" }}
      {{- if $value }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      securityContext: {{ toJson .Values.podSecurityContext }}
      containers:
        - name: app
          image: {{ printf "%s:%s" (required "image.repository is required." .Values.image.repository) (required "image.tag is required." $tag) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          ports:
            - {name: http, containerPort: {{ int .Values.containerPort }}}
            - {name: management, containerPort: {{ int .Values.managementPort }}}
          env:
            {{- include "leader-election.env" $election | nindent 12 }}
            - {name: SERVER_PORT, value: {{ int .Values.containerPort | quote }}}
            {{- range .Values.env }}
            - {{ ternary (set (deepCopy .) "value" (include "leader-election.text" .value)) . (hasKey . "value") | toJson }}
            {{- end }}
          {{- range $key, $value := pick .Values "envFrom" "resources" "securityContext" }}
          {{- if $value }}
          {{ $key }}: {{ toJson $value }}
          {{- end }}
          {{- end }}
          {{- include "leader-election.probes" $election | nindent 10 }}
          {{- include "leader-election.preStop" $election | nindent 10 }}
          volumeMounts:
            {{- if $ownTmp }}
            - {name: jvm-tmp, mountPath: /tmp}
            {{- end }}
            {{- range .Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        {{- if $ownTmp }}
        - {name: jvm-tmp, emptyDir: {}}
        {{- end }}
        {{- range .Values.volumes }}
        - {{ toJson . }}
        {{- end }}
