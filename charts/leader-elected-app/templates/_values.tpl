{{/* A scalar as text. Helm holds numbers as floats, and would print 20260101 as 2.0260101e+07. */}}
{{- define "leader-elected-app.text" -}}
{{- if kindIs "float64" . -}}{{ toJson . }}{{- else if not (kindIs "invalid" .) -}}{{ toString . }}{{- end -}}
{{- end -}}

{{- define "leader-elected-app.textMap" -}}
{{- $texts := dict -}}
{{- range $key, $value := . -}}
{{- $_ := set $texts $key (include "leader-elected-app.text" $value) -}}
{{- end -}}
{{- toJson $texts -}}
{{- end -}}

{{/* Takes a key and a value that names something, for which 1.10 must not become 1.1. */}}
{{- define "leader-elected-app.exactText" -}}
{{- $text := include "leader-elected-app.text" (index . 1) -}}
{{- if and (kindIs "float64" (index . 1)) (not (regexMatch "^[0-9]{1,15}$" $text)) -}}
{{- fail (printf "%s was read as the number %s, which may not be what you wrote. Put it in quotes." (index . 0) $text) -}}
{{- end -}}
{{- $text -}}
{{- end -}}

{{/* Takes a key and a duration such as 30, "30s" or "1m30s", and gives milliseconds. */}}
{{- define "leader-elected-app.millis" -}}
{{- $text := include "leader-elected-app.text" (index . 1) | nospace | lower -}}
{{- if not (regexMatch "^([0-9]+(\\.[0-9]+)?|([0-9]+(\\.[0-9]+)?(ms|s|m|h))+)$" $text) -}}
{{- fail (printf "leaderElection.%s is %q, which is not a duration. Write 15, 15s, 500ms or 1m30s." (index . 0) $text) -}}
{{- end -}}
{{- $millis := 0.0 -}}
{{- range regexFindAll "[0-9.]+[a-z]*" $text -1 -}}
{{- $unit := get (dict "ms" 1 "s" 1000 "" 1000 "m" 60000 "h" 3600000) (regexFind "[a-z]+" .) -}}
{{- $millis = addf $millis (mulf (regexFind "[0-9.]+" .) $unit) -}}
{{- end -}}
{{- if or (lt $millis 100.0) (gt $millis 3600000.0) -}}
{{- fail (printf "leaderElection.%s is %s. Use a duration from 100ms to 1h. A bare number is seconds." (index . 0) $text) -}}
{{- end -}}
{{- int64 $millis -}}
{{- end -}}

{{/* The election's settings as JSON: defaults, then global, then local, with durations in milliseconds. */}}
{{- define "leader-elected-app.election" -}}
{{- $election := dict "enabled" true "allowMultipleLeaders" false "leaseDuration" 15 "renewDeadline" 10 "retryPeriod" 2 "drainTimeout" 10
      "followersReady" true "onLost" "exit" "fastFailover" true "events" true "waitForApiServer" false "shards" 0 -}}
{{- $service := dict "enabled" false "label" "leaderelection.io/leader" -}}
{{- range $layer := list (.Values.global | default dict).leaderElection .Values.leaderElection -}}
{{- range $key, $value := $layer -}}
{{- if not (kindIs "invalid" $value) }}{{ $_ := set $election $key $value }}{{ end -}}
{{- end -}}
{{- range $key, $value := ($layer | default dict).leaderService -}}
{{- if not (kindIs "invalid" $value) }}{{ $_ := set $service $key $value }}{{ end -}}
{{- end -}}
{{- end -}}
{{- range list "leaseDuration" "renewDeadline" "retryPeriod" "drainTimeout" -}}
{{- $_ := set $election . (include "leader-elected-app.millis" (list . (get $election .)) | int64) -}}
{{- end -}}
{{- $_ := set $election "leaderService" $service -}}
{{- $_ = set $election "id" (include "leader-elected-app.exactText" (list "leaderElection.id" $election.id) | default (include "leader-elected-app.fullname" .)) -}}
{{- $_ = set $election "followersReady" (or $election.followersReady (not $election.enabled)) -}}
{{- if not (hasKey $election "deletionCost") }}{{ $_ = set $election "deletionCost" (ternary 1000 0 $service.enabled) }}{{ end -}}
{{- toJson $election -}}
{{- end -}}

{{/* The variables that the chart sets, as JSON. */}}
{{- define "leader-elected-app.env" -}}
{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- $env := dict "SERVER_PORT" .Values.containerPort "MANAGEMENT_SERVER_PORT" .Values.managementPort
      "LEADERELECTION_ENABLED" $election.enabled "LEADERELECTION_LEASENAME" $election.id "LEADERELECTION_NAMESPACE" .Release.Namespace
      "LEADERELECTION_FOLLOWERSREADY" $election.followersReady "LEADERELECTION_ONLOST" $election.onLost
      "LEADERELECTION_FASTFAILOVER" $election.fastFailover -}}
{{- range list "leaseDuration" "renewDeadline" "retryPeriod" "drainTimeout" -}}
{{- $_ := set $env (printf "LEADERELECTION_%s" (upper .)) (printf "%dms" (get $election . | int64)) -}}
{{- end -}}
{{- if $election.leaderService.enabled }}{{ $_ := set $env "LEADERELECTION_POD_LABEL" $election.leaderService.label }}{{ end -}}
{{- if $election.deletionCost }}{{ $_ := set $env "LEADERELECTION_POD_DELETIONCOST" $election.deletionCost }}{{ end -}}
{{- /* Unset by default: an image built on 0.1.0 refuses properties that it does not know. */ -}}
{{- range $key, $value := pick $election "waitForApiServer" "shards" -}}
{{- if $value }}{{ $_ := set $env (printf "LEADERELECTION_%s" (upper $key)) $value }}{{ end -}}
{{- end -}}
{{- include "leader-elected-app.textMap" $env -}}
{{- end -}}

{{/* The seconds from a pod's deletion to the release of its Lease, at the longest. */}}
{{- define "leader-elected-app.handoverSeconds" -}}
{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- addf .Values.preStopSeconds (divf $election.drainTimeout 1000) (divf $election.renewDeadline 2000) | ceil | int64 -}}
{{- end -}}
