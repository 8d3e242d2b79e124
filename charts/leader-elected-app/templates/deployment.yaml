{{- include "leader-elected-app.checks" . -}}
{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- $selector := $election.app.selector -}}
{{- $app := include "leader-elected-app.container" (list . (pick .Values "command" "args" "env" "envFrom" "volumeMounts" "resources" "securityContext")) | fromJson -}}
{{- $references := deepCopy (pick .Values "volumes" "imagePullSecrets") -}}
{{- include "leader-elected-app.expandNames" (list . $references) -}}
{{- $ownTmp := true -}}
{{- range .Values.volumeMounts }}{{ if eq (clean .mountPath) "/tmp" }}{{ $ownTmp = false }}{{ end }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "leader-elected-app.metadata" (list . (include "leader-elected-app.fullname" .) .Values.annotations) }}
spec:
  {{- /* Left out, it belongs to whoever scales the Deployment. */}}
  {{- if and (include "leader-election.text" .Values.replicaCount) (not (.Values.autoscaling).enabled) }}
  replicas: {{ int .Values.replicaCount }}
  {{- end }}
  {{- include "leader-election.strategy" $election | nindent 2 }}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ include "leader-election.textMap" (mergeOverwrite (include "leader-elected-app.commonLabels" . | fromJson) (deepCopy (.Values.podLabels | default dict)) $selector) }}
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
      {{- range $key, $value := merge (pick $references "imagePullSecrets") (pick .Values "tolerations" "topologySpreadConstraints" "priorityClassName") }}
      {{- if $value }}
      {{ $key }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      {{- /* "" removes a key as null does, because Helm 4.2 ignores a null in a parent chart's values. */}}
      {{- $security := dict }}
      {{- range $key, $value := .Values.podSecurityContext }}
      {{- if include "leader-election.text" $value }}{{ $_ := set $security $key $value }}{{ end }}
      {{- end }}
      securityContext: {{ toJson $security }}
      {{- with .Values.initContainers }}
      initContainers:
        {{- range . }}
        - {{ include "leader-elected-app.container" (list $ .) }}
        {{- end }}
      {{- end }}
      containers:
        - name: app
          image: {{ include "leader-elected-app.image" .Values.image | toJson }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          ports:
            - {name: http, containerPort: {{ int .Values.containerPort }}}
            - {name: management, containerPort: {{ int .Values.managementPort }}}
            {{- range .Values.extraPorts }}
            - {{ omit . "servicePort" | toJson }}
            {{- end }}
          env:
            {{- include "leader-election.env" $election | nindent 12 }}
            - {name: SERVER_PORT, value: {{ int .Values.containerPort | quote }}}
            {{- range $app.env }}
            - {{ toJson . }}
            {{- end }}
          {{- range $key, $value := omit $app "env" "volumeMounts" }}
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
            {{- range $app.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
        {{- range .Values.sidecars }}
        - {{ include "leader-elected-app.container" (list $ .) }}
        {{- end }}
      volumes:
        {{- if $ownTmp }}
        - {name: jvm-tmp, emptyDir: {}}
        {{- end }}
        {{- range $references.volumes }}
        - {{ toJson . }}
        {{- end }}
