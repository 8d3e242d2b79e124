spring.jdbc.template.query-timeout: 10s   # a step is two statements, so 20 s at worst
leader-election.drain-timeout: 30s        # with the chart, set leaderElection.drainTimeout instead
