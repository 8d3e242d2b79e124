package io.leaderelection.simulation;

import java.util.List;

import io.leaderelection.shards.rules.Rank;

/**
 * The conditions of the rules in {@code manifests/alerts.yaml}, over the replicas that
 * can be scraped. Each fires once it has held for a minute.
 */
enum Alert {

	NO_LEADER, SHARDS_UNOWNED, TASK_FAILING, SHARD_MEMBER_FAILING;

	boolean holds(List<ShardedReplica> replicas) {
		return switch (this) {
			case NO_LEADER -> replicas.stream().noneMatch((replica) -> replica.process.election.isLeader());
			case SHARDS_UNOWNED -> replicas.stream()
				.flatMapToLong((replica) -> replica.sharding.status().countUnowned().stream())
				.min()
				.orElse(0) > 0;
			case TASK_FAILING ->
				replicas.stream().anyMatch((replica) -> !replica.process.election.failingTasks().isEmpty());
			case SHARD_MEMBER_FAILING -> replicas.stream()
				.map((replica) -> replica.sharding.status().rank())
				.anyMatch((rank) -> rank == Rank.FAILING || rank == Rank.DEAF);
		};
	}

}
