{{/* Refuses what the schema cannot: values that are wrong only together. */}}
{{- define "leader-elected-app.checks" -}}
{{- $election := include "leader-elected-app.election" . | fromJson -}}
{{- $lease := int64 $election.leaseDuration -}}
{{- $deadline := int64 $election.renewDeadline -}}
{{- $retry := int64 $election.retryPeriod -}}

{{- if mod $lease 1000 -}}
{{- fail (printf "leaderElection.leaseDuration is %dms, but a Lease stores whole seconds." $lease) -}}
{{- end -}}
{{- if ge $deadline $lease -}}
{{- fail (printf "leaderElection.renewDeadline (%dms) must be less than leaseDuration (%dms), or two replicas could lead at once." $deadline $lease) -}}
{{- end -}}
{{- if ge (mul $retry 6) (mul $deadline 5) -}}
{{- fail (printf "leaderElection.renewDeadline (%dms) must be more than 1.2 times retryPeriod (%dms)." $deadline $retry) -}}
{{- end -}}

{{- if ((.Values.global).leaderElection).id -}}
{{- fail "global.leaderElection.id would give several applications one leader between them. Set leaderElection.id for each." -}}
{{- end -}}
{{- if and (not $election.enabled) (gt (int .Values.replicaCount) 1) (not $election.allowMultipleLeaders) -}}
{{- fail "With leaderElection.enabled=false every replica leads. Set replicaCount to 1, or leaderElection.allowMultipleLeaders to true." -}}
{{- end -}}
{{- if and (not $election.enabled) $election.leaderService.enabled -}}
{{- fail "leaderElection.leaderService needs leaderElection.enabled, or no pod would get the label." -}}
{{- end -}}
{{- if and $election.shards (not $election.followersReady) -}}
{{- fail "leaderElection.shards needs followersReady, since followers own shards too." -}}
{{- end -}}
{{- if and $election.shards (gt (len $election.id) 243) -}}
{{- fail "With shards, leaderElection.id may have at most 243 characters, to leave room for \"-member-99\"." -}}
{{- end -}}

{{- $strategy := .Values.strategy | default dict -}}
{{- if and (not $election.followersReady) $strategy (ne (toString $strategy.type) "Recreate") (ne (toString ($strategy.rollingUpdate | default dict).maxUnavailable) "100%") -}}
{{- fail "With leaderElection.followersReady=false this strategy would never replace the leader. Leave it empty, or use Recreate or maxUnavailable: 100%." -}}
{{- end -}}

{{- $handover := include "leader-elected-app.handoverSeconds" . | int -}}
{{- if and (not (kindIs "invalid" .Values.terminationGracePeriodSeconds)) (lt (int .Values.terminationGracePeriodSeconds) $handover) -}}
{{- fail (printf "terminationGracePeriodSeconds must be at least %d, to cover preStopSeconds, leaderElection.drainTimeout and the release." $handover) -}}
{{- end -}}

{{- if eq (int .Values.containerPort) (int .Values.managementPort) -}}
{{- fail "managementPort must differ from containerPort, or the Service would expose Actuator." -}}
{{- end -}}
{{- if and (not .Values.serviceAccount.create) (not .Values.serviceAccount.name) -}}
{{- fail "serviceAccount.name is required when serviceAccount.create is false." -}}
{{- end -}}

{{- range list "app.kubernetes.io/name" "app.kubernetes.io/instance" $election.leaderService.label -}}
{{- if hasKey ($.Values.podLabels | default dict) . -}}
{{- fail (printf "podLabels must not set %s, which the chart's Services select by." .) -}}
{{- end -}}
{{- end -}}

{{- range $own, $_ := set (include "leader-elected-app.env" . | fromJson) "POD_NAME" "" -}}
{{- range $.Values.env -}}
{{- if eq (regexReplaceAll "[^A-Z]" (upper .name) "") (replace "_" "" $own) -}}
{{- fail (printf "env must not set %s, which the chart sets. Use the chart's own value for it." .name) -}}
{{- end -}}
{{- end -}}
{{- end -}}
{{- end -}}
