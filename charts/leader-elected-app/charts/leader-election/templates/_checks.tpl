{{/* A timing that is not set here may be set in the application, which then checks them all. */}}
{{- define "leader-election.checkTimings" -}}
{{- $lease := int64 .leaseDuration -}}
{{- $deadline := int64 .renewDeadline -}}
{{- $retry := int64 .retryPeriod -}}
{{- if mod $lease 1000 -}}
{{- fail (printf "leaderElection.leaseDuration is %dms, but a Lease stores whole seconds." $lease) -}}
{{- end -}}
{{- if and .given.renewDeadline .given.leaseDuration (ge $deadline $lease) -}}
{{- fail (printf "leaderElection.renewDeadline (%dms) must be less than leaseDuration (%dms), or two replicas could lead at once." $deadline $lease) -}}
{{- end -}}
{{- if and .given.renewDeadline .given.retryPeriod (ge (mul $retry 6) (mul $deadline 5)) -}}
{{- fail (printf "leaderElection.renewDeadline (%dms) must be more than 1.2 times retryPeriod (%dms)." $deadline $retry) -}}
{{- end -}}
{{- end -}}

{{- define "leader-election.checkFeatures" -}}
{{- $subdomain := "[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*" -}}
{{- if or (gt (len .id) 253) (not (regexMatch (printf "^%s$" $subdomain) .id)) -}}
{{- fail (printf "leaderElection.id is %q. Use at most 253 lower-case letters, digits, dashes and dots." .id) -}}
{{- end -}}
{{- $word := "[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?" -}}
{{- if not (regexMatch (printf "^((%s/)?%s=%s)?$" $subdomain $word $word) .pod.candidateLabel) -}}
{{- fail (printf "leaderElection.pod.candidateLabel is %q. Give a key and its value, such as role=active." .pod.candidateLabel) -}}
{{- end -}}
{{- if and (not .enabled) .pod.candidateLabel -}}
{{- fail "leaderElection.pod.candidateLabel needs leaderElection.enabled, or every pod would lead whatever its labels." -}}
{{- end -}}
{{- if not (regexMatch (printf "^(%s/)?%s$" $subdomain $word) (toString .leaderService.label)) -}}
{{- fail (printf "leaderElection.leaderService.label is %s, which is not a label's key." (toJson .leaderService.label)) -}}
{{- end -}}
{{- if not (regexMatch "^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$" .namespace) -}}
{{- fail (printf "leaderElection.namespace is %q, which is not a namespace's name." .namespace) -}}
{{- end -}}
{{- if not (has .onLost (list "exit" "recover" "fail-liveness" "rejoin")) -}}
{{- fail (printf "leaderElection.onLost is %s. Use exit, recover, fail-liveness or rejoin." (toJson .onLost)) -}}
{{- end -}}
{{- if and (not .enabled) .candidate .app.severalReplicas (not .allowMultipleLeaders) -}}
{{- fail "With leaderElection.enabled=false every replica leads. Set replicaCount to 1, or autoscaling.maxReplicas if that is on, or else leaderElection.allowMultipleLeaders to true." -}}
{{- end -}}
{{- if and (not .enabled) .leaderService.enabled -}}
{{- fail "leaderElection.leaderService needs leaderElection.enabled, or no pod would get the label." -}}
{{- end -}}
{{- if and .shards (not .followersReady) -}}
{{- fail "leaderElection.shards needs followersReady, since followers own shards too." -}}
{{- end -}}
{{- if and .shards (gt (len .id) 243) -}}
{{- fail "With shards, leaderElection.id may have at most 243 characters, to leave room for \"-member-99\"." -}}
{{- end -}}
{{- end -}}

{{- define "leader-election.checkDeployment" -}}
{{- if and (not .followersReady) (include "leader-election.waitsForReadyPods" .) -}}
{{- fail "With leaderElection.followersReady=false this strategy would never replace the leader. Leave it empty, or use Recreate or maxUnavailable: 100%." -}}
{{- end -}}
{{- if and (not (kindIs "invalid" .app.gracePeriodSeconds)) (lt (int .app.gracePeriodSeconds) (int .handoverSeconds)) -}}
{{- fail (printf "terminationGracePeriodSeconds must be at least %d, to cover preStopSeconds, leaderElection.drainTimeout and the release." (int .handoverSeconds)) -}}
{{- end -}}
{{- if or (hasKey (.app.podLabels | default dict) .leaderService.label) (hasKey .app.labels .leaderService.label) -}}
{{- fail (printf "podLabels and common labels must not set %s, which marks the leader." .leaderService.label) -}}
{{- end -}}
{{- /* Shards are here even when off, because the Role must know of them. */ -}}
{{- $taken := concat (include "leader-election.variables" . | fromJson | keys) (list "POD_NAME" "POD_REVISION" "LEADERELECTION_NAMESPACE" "LEADERELECTION_SHARDS") -}}
{{- if .given.address }}{{ $taken = append $taken "POD_IP" }}{{ end -}}
{{- range .app.ownProperties -}}
{{- include "leader-election.refuseProperty" (list . $taken) -}}
{{- end -}}
{{- end -}}

{{/* Not empty if the strategy stops an old pod only once a new one is Ready. */}}
{{- define "leader-election.waitsForReadyPods" -}}
{{- $strategy := (include "leader-election.strategy" . | fromYaml).strategy -}}
{{- if and (ne (toString $strategy.type) "Recreate") (ne (toString ($strategy.rollingUpdate).maxUnavailable) "100%") }}true{{ end -}}
{{- end -}}

{{/* Old and new pods that do not share a Lease would both lead. Without a cluster, as in "helm template", lookup finds nothing. */}}
{{- define "leader-election.checkRunningPods" -}}
{{- $next := ternary (printf "the Lease %s/%s" .leaseNamespace .id) "no election" .enabled -}}
{{- $running := lookup "apps/v1" "Deployment" .app.namespace .app.name -}}
{{- if and (or ($running.spec).replicas ($running.status).replicas) (ne (toString (.app.strategy).type) "Recreate") (not .allowMultipleLeaders) -}}
{{- range $running.spec.template.spec.containers -}}
{{- $env := dict -}}
{{- range .env }}{{ $_ := set $env .name .value }}{{ end -}}
{{- $lease := printf "the Lease %s/%s" ($env.LEADERELECTION_NAMESPACE | default $.app.namespace) $env.LEADERELECTION_LEASENAME -}}
{{- $former := ternary "no election" $lease (eq (toString $env.LEADERELECTION_ENABLED) "false") -}}
{{- if and $env.LEADERELECTION_LEASENAME (ne $former $next) -}}
{{- fail (printf "The running pods use %s, and the new ones would use %s, so both would lead. Upgrade once with strategy.type=Recreate, or first upgrade with only replicaCount=0 and wait until the pods have gone." $former $next) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}

{{/* Takes a variable or property, and the variables that it must not mean in any of Spring's spellings. */}}
{{- define "leader-election.refuseProperty" -}}
{{- $name := index . 0 -}}
{{- range index . 1 -}}
{{- if eq (regexReplaceAll "[^A-Z0-9]" (upper $name) "") (replace "_" "" .) -}}
{{- fail (printf "env and args must not set %s, which the chart sets. Use the chart's own value for it." $name) -}}
{{- end -}}
{{- end -}}
{{- end -}}
