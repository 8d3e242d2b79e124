# The keys that 0.3.0 added, away from their defaults. These are laid over the earlier files.
leaderElection: {onLost: recover, forwarding: {enabled: true}}
