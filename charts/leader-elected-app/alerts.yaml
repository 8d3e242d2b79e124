# Prometheus alert rules. Name this file under rule_files, or make it the spec of a PrometheusRule.
groups:
  - name: leader-election
    rules:
      - alert: NoLeader
        expr: max by (lease) (leader_election_leader) == 0
        for: 1m
        labels: {severity: critical, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: No replica leads"}
      - alert: NoCandidates
        # Put your own namespace and Lease here.
        expr: absent(leader_election_leader{lease="my-namespace/my-app"})
        for: 5m
        labels: {severity: critical, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: No replica reports"}
      - alert: LeaderFlapping
        # The counter sees terms shorter than a scrape; the gauge sees those that end in a restart. The greater counts.
        expr: |
          (sum by (lease) (increase(leader_election_transitions_total{reason="granted"}[15m]))
          > sum by (lease) (changes(leader_election_leader[15m])) / 2
          or sum by (lease) (changes(leader_election_leader[15m])) / 2
          or sum by (lease) (increase(leader_election_transitions_total{reason="granted"}[15m]))) > 5
        labels: {severity: warning, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: The leader keeps changing"}
      - alert: ScheduledJobOverdue
        # A run counts until it ends, so allow for your longest. The minimum ignores a follower that is cut off.
        expr: min by (lease, name) (leader_election_schedule_overdue_seconds) > 3600
        for: 1m
        labels: {severity: warning, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: The job {{ $labels.name }} is overdue"}
      - alert: ScheduledJobFailed
        expr: sum by (lease, name) (increase(leader_election_work_failures_total[15m])) > 0
        labels: {severity: warning, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: The job {{ $labels.name }} has failed"}
      - alert: ScheduledJobSkipped
        expr: sum by (lease, name) (increase(leader_election_work_skips_total{kind="scheduled"}[15m])) > 0
        labels: {severity: warning, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: The job {{ $labels.name }} has left runs out"}
      - alert: ScheduledJobGivenUp
        # Three leaders in a row died in one run. The job goes on, so pause it if its next run would do the same.
        expr: min by (lease, name) (leader_election_schedule_given_up_age_seconds) < 3600
        labels: {severity: critical, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: A run of the job {{ $labels.name }} was given up"}
      - alert: ShardsUnowned
        # The minimum ignores a replica that is cut off.
        expr: min by (lease) (leader_election_shards_unowned) > 0
        for: 1m
        labels: {severity: critical, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: Shards have no owner"}
      - alert: TaskFailing
        # The endpoint and the log of the replica name the task, its key and the error.
        expr: sum by (lease) (leader_election_tasks_failing) > 0
        for: 1m
        labels: {severity: warning, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: A task keeps failing"}
      - alert: ShardMemberFailing
        # Its shards run on other replicas, if any is able.
        expr: max by (lease) (leader_election_shards_failing) > 0
        for: 1m
        labels: {severity: warning, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: A replica cannot run shards"}
      - alert: QueueNotDraining
        # A key counts while it waits, runs or fails. The endpoint of the replica names the failing ones.
        expr: max by (lease, name) (leader_election_queue_wait_seconds) > 900
        for: 1m
        labels: {severity: warning, namespace: '{{ reReplaceAll "/.*" "" $labels.lease }}'}
        annotations: {summary: "{{ $labels.lease }}: The queue {{ $labels.name }} does not drain"}
