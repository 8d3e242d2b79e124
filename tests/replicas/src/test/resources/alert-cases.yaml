# For "promtool test rules". A sample is a minute.
rule_files: [../../../../../manifests/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a failover, and then no leader
    interval: 1m
    input_series:
      - {series: 'leader_election_leader{lease="n/a", pod="1"}', values: 1 1 0 0 0 0 0 0}
      - {series: 'leader_election_leader{lease="n/a", pod="2"}', values: 0 0 0 1 1 0 0 0}
      - {series: 'leader_election_leader{lease="n/b", pod="3"}', values: 1+0x7}
    alert_rule_test:
      - {alertname: NoLeader, eval_time: 2m}
      - {alertname: NoLeader, eval_time: 4m}
      - {alertname: NoLeader, eval_time: 6m, exp_alerts: [{exp_labels: {lease: n/a, namespace: n, severity: critical}, exp_annotations: {summary: "n/a: No replica leads"}}]}

  - name: every replica is gone
    interval: 1m
    input_series:
      - {series: 'leader_election_leader{lease="my-namespace/my-app"}', values: 0+0x10 stale}
      - {series: 'leader_election_leader{lease="n/b"}', values: 1+0x20}
    alert_rule_test:
      - {alertname: NoCandidates, eval_time: 10m}
      - {alertname: NoCandidates, eval_time: 13m}
      - {alertname: NoCandidates, eval_time: 17m, exp_alerts: [{exp_labels: {lease: my-namespace/my-app, namespace: my-namespace, severity: critical}, exp_annotations: {summary: "my-namespace/my-app: No replica reports"}}]}

  - name: a rollout
    interval: 1m
    input_series:
      - {series: 'leader_election_leader{lease="n/a", pod="1"}', values: 1+0x5 0+0x10}
      - {series: 'leader_election_leader{lease="n/a", pod="2"}', values: 0+0x5 1+0x10}
      - {series: 'leader_election_transitions_total{lease="n/a", pod="2", reason="granted"}', values: 0+0x5 1+0x10}
    alert_rule_test:
      - {alertname: LeaderFlapping, eval_time: 15m}

  - name: terms shorter than a scrape, and terms that end in a restart
    interval: 1m
    input_series:
      - {series: 'leader_election_transitions_total{lease="n/a", reason="granted"}', values: 0+1x15}
      - {series: 'leader_election_transitions_total{lease="n/b", reason="granted"}', values: 1+0x15}
      - {series: 'leader_election_leader{lease="n/b"}', values: 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1}
    alert_rule_test:
      - {alertname: LeaderFlapping, eval_time: 15m, exp_alerts: [{exp_labels: {lease: n/a, namespace: n, severity: warning}, exp_annotations: {summary: "n/a: The leader keeps changing"}}, {exp_labels: {lease: n/b, namespace: n, severity: warning}, exp_annotations: {summary: "n/b: The leader keeps changing"}}]}

  - name: one job hangs, and a follower of another is cut off
    interval: 1m
    input_series:
      - {series: 'leader_election_schedule_overdue_seconds{lease="n/a", name="hung", pod="1"}', values: 0+60x70}
      - {series: 'leader_election_schedule_overdue_seconds{lease="n/a", name="hung", pod="2"}', values: 0+60x70}
      - {series: 'leader_election_schedule_overdue_seconds{lease="n/a", name="well", pod="1"}', values: 0+0x70}
      - {series: 'leader_election_schedule_overdue_seconds{lease="n/a", name="well", pod="3"}', values: 0+60x70}
    alert_rule_test:
      - {alertname: ScheduledJobOverdue, eval_time: 60m}
      - {alertname: ScheduledJobOverdue, eval_time: 65m, exp_alerts: [{exp_labels: {lease: n/a, name: hung, namespace: n, severity: warning}, exp_annotations: {summary: "n/a: The job hung is overdue"}}]}

  - name: a job fails once
    interval: 1m
    input_series:
      - {series: 'leader_election_work_failures_total{lease="n/a", name="report"}', values: 0+0x5 1+0x25}
      - {series: 'leader_election_work_failures_total{lease="n/a", name="well"}', values: 0+0x30}
    alert_rule_test:
      - {alertname: ScheduledJobFailed, eval_time: 5m}
      - {alertname: ScheduledJobFailed, eval_time: 7m, exp_alerts: [{exp_labels: {lease: n/a, name: report, namespace: n, severity: warning}, exp_annotations: {summary: "n/a: The job report has failed"}}]}
      - {alertname: ScheduledJobFailed, eval_time: 30m}

  - name: a job skips a run, and a follower skips calls
    interval: 1m
    input_series:
      - {series: 'leader_election_work_skips_total{lease="n/a", kind="scheduled", name="report"}', values: 0+0x5 1+0x25}
      - {series: 'leader_election_work_skips_total{lease="n/a", kind="call", name="guarded"}', values: 0+1x30}
    alert_rule_test:
      - {alertname: ScheduledJobSkipped, eval_time: 7m, exp_alerts: [{exp_labels: {lease: n/a, name: report, namespace: n, severity: warning}, exp_annotations: {summary: "n/a: The job report has left runs out"}}]}
      - {alertname: ScheduledJobSkipped, eval_time: 30m}

  - name: a new leader gives a run up before its first scrape
    interval: 1m
    input_series:
      - {series: 'leader_election_schedule_given_up_age_seconds{lease="n/a", name="hog", pod="1"}', values: NaN+0x70}
      - {series: 'leader_election_schedule_given_up_age_seconds{lease="n/a", name="hog", pod="2"}', values: _x5 10+60x65}
      - {series: 'leader_election_schedule_given_up_age_seconds{lease="n/a", name="well", pod="2"}', values: NaN+0x70}
    alert_rule_test:
      - {alertname: ScheduledJobGivenUp, eval_time: 4m}
      - {alertname: ScheduledJobGivenUp, eval_time: 6m, exp_alerts: [{exp_labels: {lease: n/a, name: hog, namespace: n, severity: critical}, exp_annotations: {summary: "n/a: A run of the job hog was given up"}}]}
      - {alertname: ScheduledJobGivenUp, eval_time: 68m}

  - name: shards that move, a replica that is cut off, and then shards that nobody takes
    interval: 1m
    input_series:
      - {series: 'leader_election_shards_unowned{lease="n/a", pod="1"}', values: 0 21 0 0 0 3 3 3}
      - {series: 'leader_election_shards_unowned{lease="n/a", pod="2"}', values: 0 21 0 64 64 64 64 64}
    alert_rule_test:
      - {alertname: ShardsUnowned, eval_time: 1m}
      - {alertname: ShardsUnowned, eval_time: 4m}
      - {alertname: ShardsUnowned, eval_time: 6m, exp_alerts: [{exp_labels: {lease: n/a, namespace: n, severity: critical}, exp_annotations: {summary: "n/a: Shards have no owner"}}]}

  - name: a task that fails once, and then one that keeps failing, also as its shard moves
    interval: 1m
    input_series:
      - {series: 'leader_election_tasks_failing{lease="n/a", pod="1"}', values: 0 1 0 0 1 0 0 0}
      - {series: 'leader_election_tasks_failing{lease="n/a", pod="2"}', values: 0 0 0 0 0 1 1 0}
      - {series: 'leader_election_tasks_failing{lease="n/b", pod="3"}', values: 0+0x7}
    alert_rule_test:
      - {alertname: TaskFailing, eval_time: 1m}
      - {alertname: TaskFailing, eval_time: 2m}
      - {alertname: TaskFailing, eval_time: 5m, exp_alerts: [{exp_labels: {lease: n/a, namespace: n, severity: warning}, exp_annotations: {summary: "n/a: A task keeps failing"}}]}
      - {alertname: TaskFailing, eval_time: 7m}

  - name: one member of two is failing
    interval: 1m
    input_series:
      - {series: 'leader_election_shards_failing{lease="n/a", pod="1"}', values: 0 1 0 1 1 1}
      - {series: 'leader_election_shards_failing{lease="n/a", pod="2"}', values: 0+0x5}
    alert_rule_test:
      - {alertname: ShardMemberFailing, eval_time: 1m}
      - {alertname: ShardMemberFailing, eval_time: 3m}
      - {alertname: ShardMemberFailing, eval_time: 4m, exp_alerts: [{exp_labels: {lease: n/a, namespace: n, severity: warning}, exp_annotations: {summary: "n/a: A replica cannot run shards"}}]}

  - name: a backlog that clears, and then a key that stays, beside an idle replica
    interval: 5m
    input_series:
      - {series: 'leader_election_queue_wait_seconds{lease="n/a", name="pods", pod="1"}', values: 0 300 0 300 600 900 1200 1500 0}
      - {series: 'leader_election_queue_wait_seconds{lease="n/a", name="pods", pod="2"}', values: 0+0x8}
    alert_rule_test:
      - {alertname: QueueNotDraining, eval_time: 7m}
      - {alertname: QueueNotDraining, eval_time: 27m}
      - {alertname: QueueNotDraining, eval_time: 32m, exp_alerts: [{exp_labels: {lease: n/a, name: pods, namespace: n, severity: warning}, exp_annotations: {summary: "n/a: The queue pods does not drain"}}]}
      - {alertname: QueueNotDraining, eval_time: 40m}
