leader-election.shards: 16   # with the chart, set leaderElection.shards instead
