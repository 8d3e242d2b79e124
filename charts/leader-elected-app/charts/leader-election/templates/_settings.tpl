{{/*
Takes a dict that describes the application, checks it against the values, and gives the JSON that every other include takes.
The election's settings are at its top, with durations in milliseconds, and the description is under "app".
"given" has those that the values set. For the others, the top has what the pod is shaped for.

The dict must have:
  root                Your chart's "."
  name                The Lease's default name, and the start of every object's name
  serviceAccount      The account that the pods run as
  selector            The labels that select the pods, as YAML text or a map

It may have:
  labels              Labels for the library's objects, in the same form
  maxReplicas         The most replicas that may run. If unknown, several are assumed.
                      Default: autoscaling.maxReplicas if autoscaling.enabled, else replicaCount
  ports               The leader Service's ports. Default: service.port, to the container's port "http"
  managementPort      Actuator's port. Default: 8081
  probePort           That port's name, if your container declares it
  healthPath, scheme  Where the probes go. Default: /actuator/health, HTTP
  probes              Timings, under startup, liveness and readiness. Default: as in leader-elected-app
  preStopSeconds      How long a deleted pod keeps serving. Default: 5
                      With a hook of your own, give its length and leave out leader-election.preStop.
  gracePeriodSeconds  Your own grace period. One that is too short for the drain is refused.
  strategy            Your own strategy. One that could never replace the leader is refused.
  ownProperties       The names of your own variables. Those that would override the library's are refused.
  disruptionBudget    Whether your chart has one, which needs ready followers. Default: false
  otherRoles          Whether the account has rights beyond the library's Role. Default: false
  roleName            The Role's name. Default: NAME-leader-election
  extraRules          More rules for the Role
*/}}
{{- define "leader-election.settings" -}}
{{- range list "root" "name" "serviceAccount" "selector" -}}
{{- if not (get $ .) }}{{ fail (printf "leader-election.settings needs %q." .) }}{{ end -}}
{{- end -}}
{{- $election := include "leader-election.readValues" .root.Values | fromJson -}}
{{- $_ := set $election "id" ($election.id | default .name) -}}
{{- $_ = set $election "app" (include "leader-election.readApp" . | fromJson) -}}
{{- $_ = set $election "leaseNamespace" ($election.namespace | default $election.app.namespace) -}}
{{- $_ = set $election "handoverSeconds" (addf $election.app.preStopSeconds (divf $election.drainTimeout 1000) (divf $election.renewDeadline 2000) | ceil) -}}
{{- include "leader-election.checkTimings" $election -}}
{{- include "leader-election.checkFeatures" $election -}}
{{- include "leader-election.checkDeployment" $election -}}
{{- include "leader-election.checkRunningPods" $election -}}
{{- toJson $election -}}
{{- end -}}

{{/* The defaults, then global.leaderElection, then leaderElection. */}}
{{- define "leader-election.readValues" -}}
{{- if ((.global).leaderElection).id -}}
{{- fail "global.leaderElection.id would give several applications one leader between them. Set leaderElection.id for each." -}}
{{- end -}}
{{- $election := dict "enabled" true "allowMultipleLeaders" false "id" "" "leaseDuration" 15 "renewDeadline" 10 "retryPeriod" 2 "drainTimeout" 10
      "followersReady" true "onLost" "exit" "fastFailover" true "events" true "waitForApiServer" false "shards" 0 "deletionCost" nil
      "candidate" true "storeErrorMessages" false "migrateFromConfigMap" false "namespace" "" "identity" "" "address" "" "role" ""
      "pod" (dict "name" "" "candidateLabel" "") "forwarding" (dict "enabled" false "wait" "" "maxBody" "")
      "leaderService" (dict "enabled" false "label" "leaderelection.io/leader") -}}
{{- $given := dict -}}
{{- range list (list "global.leaderElection" (.global).leaderElection) (list "leaderElection" .leaderElection) -}}
{{- include "leader-election.override" (list (first .) $election (last .)) -}}
{{- range $key, $value := last . -}}
{{- if kindIs "map" $value -}}
{{- range $inner, $text := $value }}{{ if include "leader-election.text" $text }}{{ $_ := set $given (printf "%s.%s" $key $inner) true }}{{ end }}{{ end -}}
{{- else if include "leader-election.text" $value }}{{ $_ := set $given $key true -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- $_ := set $election "given" $given -}}
{{- range list "namespace" "identity" "role" -}}
{{- $_ := set $election . (include "leader-election.exactText" (list (printf "leaderElection.%s" .) (get $election .))) -}}
{{- end -}}
{{- $_ := set $election.pod "candidateLabel" (regexReplaceAll `\s*==?\s*` (include "leader-election.text" $election.pod.candidateLabel | trim) "=") -}}
{{- range list "leaseDuration" "renewDeadline" "retryPeriod" "drainTimeout" -}}
{{- $_ := set $election . (include "leader-election.millis" (list (printf "leaderElection.%s" .) (get $election .)) | int64) -}}
{{- end -}}
{{- if kindIs "invalid" $election.deletionCost }}{{ $_ := set $election "deletionCost" (ternary 1000 0 $election.leaderService.enabled) }}{{ end -}}
{{- range $key, $most := dict "shards" 1024 "deletionCost" 2147483647 -}}
{{- $text := include "leader-election.text" (get $election $key) -}}
{{- if or (not (regexMatch "^(0|[1-9][0-9]{0,9})$" $text)) (gt (int64 $text) $most) -}}
{{- fail (printf "leaderElection.%s is %q. Use a whole number from 0 to %d." $key $text $most) -}}
{{- end -}}
{{- $_ := set $election $key (int64 $text) -}}
{{- end -}}
{{- $_ := set $election "id" (include "leader-election.exactText" (list "leaderElection.id" $election.id)) -}}
{{- $_ = set $election "followersReady" (or $election.followersReady (not $election.enabled)) -}}
{{- toJson $election -}}
{{- end -}}

{{/* Takes a path, defaults and values, and writes the values into the defaults. The chart that includes this one may have no schema. */}}
{{- define "leader-election.override" -}}
{{- $path := index . 0 -}}
{{- $target := index . 1 -}}
{{- $values := index . 2 -}}
{{- if not (or (kindIs "map" $values) (kindIs "invalid" $values)) -}}
{{- fail (printf "%s is %s, but must be a map with keys from: %s." $path (toJson $values) (keys $target | sortAlpha | join ", ")) -}}
{{- end -}}
{{- range $key, $value := $values -}}
{{- $default := get $target $key -}}
{{- if not (hasKey $target $key) -}}
{{- fail (printf "%s has no key %q. It has: %s." $path $key (keys $target | sortAlpha | join ", ")) -}}
{{- else if kindIs "invalid" $value -}}
{{- else if and (kindIs "map" $default) $default -}}
{{- include "leader-election.override" (list (printf "%s.%s" $path $key) $default $value) -}}
{{- else if not (kindIs "bool" $default) -}}
{{- $_ := set $target $key $value -}}
{{- else if has (toString $value | lower) (list "true" "false") -}}
{{- $_ := set $target $key (toString $value | lower | eq "true") -}}
{{- else -}}
{{- fail (printf "%s.%s is %s. Write true or false." $path $key (toJson $value)) -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* The description, with defaults from the values that "helm create" writes. */}}
{{- define "leader-election.readApp" -}}
{{- $values := .root.Values -}}
{{- $app := dict "name" "" "serviceAccount" "" "selector" dict "labels" dict "roleName" (printf "%s-leader-election" .name) "extraRules" list
      "maxReplicas" (ternary ($values.autoscaling).maxReplicas $values.replicaCount (not (empty ($values.autoscaling).enabled)))
      "ports" (list (dict "name" "http" "port" (($values.service).port | default 80 | int) "targetPort" "http"))
      "managementPort" 8081 "probePort" nil "healthPath" "/actuator/health" "probes" dict
      "preStopSeconds" 5 "gracePeriodSeconds" nil "strategy" dict "ownProperties" list
      "scheme" "HTTP" "disruptionBudget" false "otherRoles" false -}}
{{- include "leader-election.override" (list "The argument of leader-election.settings" $app (omit . "root")) -}}
{{- include "leader-election.unquote" (list $app "probePort" "gracePeriodSeconds") -}}
{{- include "leader-election.unquote" (list ($app.strategy).rollingUpdate) -}}
{{- $_ := set $app "scheme" (toString $app.scheme | upper) -}}
{{- if not (has $app.scheme (list "HTTP" "HTTPS")) }}{{ fail (printf "The probes' scheme is %q. Use HTTP or HTTPS." $app.scheme) }}{{ end -}}
{{- range $app.probes }}{{ include "leader-election.unquote" (list .) }}{{ end -}}
{{- range $app.ports }}{{ include "leader-election.unquote" (list . "port" "targetPort" "nodePort") }}{{ end -}}
{{- range list "selector" "labels" -}}
{{- $labels := get $app . -}}
{{- if kindIs "string" $labels }}{{ $labels = fromYaml $labels }}{{ end -}}
{{- $_ := set $app . (include "leader-election.textMap" $labels | fromJson) -}}
{{- end -}}
{{- /* With no number, something else sets the replicas, to any number. */ -}}
{{- $_ := set $app "severalReplicas" (or (not (include "leader-election.text" $app.maxReplicas)) (gt (int $app.maxReplicas) 1)) -}}
{{- $_ = set $app "podLabels" $values.podLabels -}}
{{- $_ = set $app "namespace" .root.Release.Namespace -}}
{{- $_ = set $app "kubeVersion" .root.Capabilities.KubeVersion.Version -}}
{{- toJson $app -}}
{{- end -}}
