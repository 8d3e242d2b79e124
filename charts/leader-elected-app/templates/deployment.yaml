{{- include "leader-elected-app.checks" . -}}
{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- $selector := include "leader-elected-app.selector" . | fromYaml -}}
{{- $tag := include "leader-elected-app.exactText" (list "image.tag" .Values.image.tag) -}}
{{- $ownTmp := true -}}
{{- range .Values.volumeMounts }}{{ if eq (clean .mountPath) "/tmp" }}{{ $ownTmp = false }}{{ end }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "leader-elected-app.metadata" (list . (include "leader-elected-app.fullname" .) .Values.annotations) }}
spec:
  replicas: {{ int .Values.replicaCount }}
  {{- if .Values.strategy }}
  strategy: {{ toJson .Values.strategy }}
  {{- else if $election.followersReady }}
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  {{- else }}
  # No new pod can turn Ready while the old leader lives.
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 100%, maxSurge: 100%}}
  {{- end }}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ include "leader-elected-app.textMap" (merge (dict) $selector (.Values.podLabels | default dict)) }}
      {{- with .Values.podAnnotations }}
      annotations: {{ include "leader-elected-app.textMap" . }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "leader-elected-app.serviceAccount" . | quote }}
      # A Service named "server" or "leader-election" would otherwise set Spring properties.
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ .Values.terminationGracePeriodSeconds | default (add (include "leader-elected-app.handoverSeconds" .) 30) | int }}
      {{- $affinity := deepCopy (.Values.affinity | default dict) }}
      {{- if and (gt (int .Values.replicaCount) 1) (not (hasKey $affinity "podAntiAffinity")) }}
      {{- $term := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" $selector) }}
      {{- $_ := set $affinity "podAntiAffinity" (dict "preferredDuringSchedulingIgnoredDuringExecution" (list (dict "weight" 100 "podAffinityTerm" $term))) }}
      {{- end }}
      {{- with $affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector: {{ include "leader-elected-app.textMap" . }}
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
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            {{- range $name, $value := include "leader-elected-app.env" . | fromJson }}
            - {name: {{ $name }}, value: {{ toJson $value }}}
            {{- end }}
            {{- range .Values.env }}
            - {{ ternary (set (deepCopy .) "value" (include "leader-elected-app.text" .value)) . (hasKey . "value") | toJson }}
            {{- end }}
          {{- range $key, $value := pick .Values "envFrom" "resources" "securityContext" }}
          {{- if $value }}
          {{ $key }}: {{ toJson $value }}
          {{- end }}
          {{- end }}
          {{- range $probe, $group := dict "startup" "liveness" "liveness" "liveness" "readiness" "readiness" }}
          {{- $get := dict "port" "management" "path" (printf "%s/%s" (trimSuffix "/" $.Values.probes.healthPath) $group) }}
          {{ $probe }}Probe: {{ merge (dict "httpGet" $get) (get $.Values.probes $probe) | toJson }}
          {{- end }}
          {{- if and (int .Values.preStopSeconds) (semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version) }}
          lifecycle: {preStop: {sleep: {seconds: {{ int .Values.preStopSeconds }}}}}
          {{- end }}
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
