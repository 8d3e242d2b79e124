{{/* For the Deployment's spec. */}}
{{- define "leader-election.strategy" -}}
{{- if .app.strategy -}}
strategy: {{ toJson .app.strategy }}
{{- else if .followersReady -}}
strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
{{- else -}}
{{- /* No new pod can turn Ready while the old leader lives. */ -}}
strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 100%, maxSurge: 100%}}
{{- end -}}
{{- end -}}

{{/* For the pod's spec: the pre-stop wait, the drain, the release, and 30 s for the web server. */}}
{{- define "leader-election.gracePeriod" -}}
terminationGracePeriodSeconds: {{ include "leader-election.graceSeconds" . }}
{{- end -}}

{{- define "leader-election.graceSeconds" -}}
{{- .app.gracePeriodSeconds | default (add .handoverSeconds 30) | int -}}
{{- end -}}

{{/* For the container: the three probes. */}}
{{- define "leader-election.probes" -}}
{{- $app := .app -}}
{{- $timings := dict
      "startup" (dict "periodSeconds" 2 "timeoutSeconds" 3 "failureThreshold" 150)
      "liveness" (dict "periodSeconds" 5 "timeoutSeconds" 3 "failureThreshold" 3)
      "readiness" (dict "periodSeconds" 2 "timeoutSeconds" 3 "failureThreshold" 2) -}}
{{- $probes := list -}}
{{- range $probe, $group := dict "startup" "liveness" "liveness" "liveness" "readiness" "readiness" -}}
{{- $get := dict "port" ($app.probePort | default (int $app.managementPort)) "path" (printf "%s/%s" (trimSuffix "/" $app.healthPath) $group) -}}
{{- if eq $app.scheme "HTTPS" }}{{ $_ := set $get "scheme" "HTTPS" }}{{ end -}}
{{- $timing := get $app.probes $probe | default (get $timings $probe) -}}
{{- $probes = append $probes (printf "%sProbe: %s" $probe (merge (dict "httpGet" $get) $timing | toJson)) -}}
{{- end -}}
{{- join "\n" $probes -}}
{{- end -}}

{{/* For the container: keeps a deleted pod serving while Services drop it. */}}
{{- define "leader-election.preStop" -}}
{{- if and (int .app.preStopSeconds) (semverCompare ">=1.30-0" .app.kubeVersion) -}}
lifecycle: {preStop: {sleep: {seconds: {{ int .app.preStopSeconds }}}}}
{{- end -}}
{{- end -}}

{{/* Items for the container's env. The namespace is the pod's own, since Kustomize may move what Helm rendered. */}}
{{- define "leader-election.env" -}}
- {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
- {name: POD_REVISION, valueFrom: {fieldRef: {fieldPath: "metadata.labels['pod-template-hash']"}}}
{{- if .given.address }}
- {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
{{- end }}
{{- if not .given.namespace }}
- {name: LEADERELECTION_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
{{- end }}
{{- range $name, $value := include "leader-election.variables" . | fromJson }}
- {name: {{ $name }}, value: {{ toJson $value }}}
{{- end -}}
{{- end -}}

{{/*
A variable wins over application.yaml, so only what the values set is passed on as it is. The chart's own choices are listed:
in DEFAULTS if the application's value is to win, and in FIXED if one that differs is to stop startup.
*/}}
{{- define "leader-election.variables" -}}
{{- $properties := pick . "enabled" "candidate" "namespace" "identity" "address" "followersReady" "waitForApiServer" "onLost" "fastFailover"
      "shards" "storeErrorMessages" "migrateFromConfigMap" "role" -}}
{{- range $key, $millis := pick . "leaseDuration" "renewDeadline" "retryPeriod" "drainTimeout" -}}
{{- $_ := set $properties $key (printf "%dms" (int64 $millis)) -}}
{{- end -}}
{{- range $section, $values := pick . "forwarding" "pod" -}}
{{- range $key, $value := $values }}{{ $_ := set $properties (printf "%s.%s" $section $key) $value }}{{ end -}}
{{- end -}}
{{- $env := dict "MANAGEMENT_SERVER_PORT" .app.managementPort "LEADERELECTION_ENABLED" .enabled "LEADERELECTION_LEASENAME" .id
      "LEADERELECTION_FASTFAILOVER" .fastFailover -}}
{{- range $key, $value := $properties -}}
{{- if get $.given $key }}{{ $_ := set $env (printf "LEADERELECTION_%s" (upper $key | replace "." "_")) $value }}{{ end -}}
{{- end -}}
{{- $chosen := dict "FIXED" (dict "enabled" "enabled" "id" "lease-name" "namespace" "namespace") "DEFAULTS" (dict "fastFailover" "fast-failover") -}}
{{- if .leaderService.enabled -}}
{{- $_ := set $env "LEADERELECTION_POD_LABEL" .leaderService.label -}}
{{- $_ = set $chosen.FIXED "leaderService.label" "pod.label" -}}
{{- end -}}
{{- if or .deletionCost .given.deletionCost -}}
{{- $_ := set $env "LEADERELECTION_POD_DELETIONCOST" (.deletionCost | default "") -}}
{{- $_ = set $chosen.DEFAULTS "deletionCost" "pod.deletion-cost" -}}
{{- end -}}
{{- if .enabled -}}
{{- range $kind, $names := $chosen -}}
{{- $listed := list -}}
{{- range $key, $property := $names }}{{ if not (get $.given $key) }}{{ $listed = append $listed $property }}{{ end }}{{ end -}}
{{- $_ := set $env (printf "ELECTIONPOD_%s" $kind) (join "," $listed) -}}
{{- end -}}
{{- $env = merge $env (include "leader-election.shape" . | fromJson) -}}
{{- end -}}
{{- include "leader-election.textMap" $env -}}
{{- end -}}

{{/* What the starter checks the application's own values against. */}}
{{- define "leader-election.shape" -}}
{{- $granted := list -}}
{{- range .app.extraRules }}{{ $granted = concat $granted (.resources | default list) }}{{ end -}}
{{- $lacks := list -}}
{{- if not (or .app.otherRoles (has "*" $granted)) -}}
{{- if not (or .shards (has "leases" $granted)) }}{{ $lacks = append $lacks "shards" }}{{ end -}}
{{- $verbs := include "leader-election.podVerbs" . | fromJsonArray -}}
{{- range list "watch" "patch" -}}
{{- if not (or (has . $verbs) (has "pods" $granted)) }}{{ $lacks = append $lacks (printf "%s-pods" .) }}{{ end -}}
{{- end -}}
{{- end -}}
{{- $budget := and .app.disruptionBudget .app.severalReplicas .followersReady -}}
{{- include "leader-election.textMap" (dict "ELECTIONPOD_ROLELACKS" (join "," $lacks)
      "ELECTIONPOD_GRACESECONDS" (include "leader-election.graceSeconds" .) "ELECTIONPOD_PRESTOPSECONDS" .app.preStopSeconds
      "ELECTIONPOD_NEEDSREADYFOLLOWERS" (or $budget (not (empty (include "leader-election.waitsForReadyPods" .))))) -}}
{{- end -}}
