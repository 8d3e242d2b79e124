package io.leaderelection.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger.Spread;
import io.leaderelection.harness.ShardedRelease;
import io.leaderelection.shardrecorder.NoShardState;
import io.leaderelection.shardrecorder.RecordedShardEvents;

/**
 * The parts that time how shards move. Leaders and followers take turns to go.
 */
final class ShardMoves {

	private ShardMoves() {
	}

	static void joinAndLeave() {
		joinAndLeave("64", new ShardContest(64));
		joinAndLeave("1024", new ShardContest(1024));
		joinAndLeave("state", ShardContest.withState(1024));
	}

	private static void joinAndLeave(String name, ShardContest contest) {
		List<ShardContest.Join> joins = new ArrayList<>();
		List<Double> leaves = new ArrayList<>();
		try (contest) {
			contest.fill(2);
			for (int run = 0; run < Size.runs(8); run++) {
				joins.add(contest.join());
				ShardContest.settle();
				Replica leaver = (run % 2 == 0) ? contest.leader() : contest.follower();
				leaves.add(contest.stop(leaver, Replica::terminate).getAsDouble());
			}
		}
		Samples.save("shard-join-" + name, joins.stream().map(ShardContest.Join::sinceReady).toList());
		Samples.save("shard-join-connected-" + name, joins.stream().map(ShardContest.Join::sinceFirstRequest).toList());
		Samples.save("shard-leave-" + name, leaves);
	}

	/** Two elections wait side by side: one loses its leader, and one a follower. */
	static void expiry() {
		List<Double> ofLeaders = new ArrayList<>();
		List<Double> ofFollowers = new ArrayList<>();
		try (ShardContest one = new ShardContest(64); ShardContest other = new ShardContest(64)) {
			for (int run = 0; run < Size.runs(3); run++) {
				one.fill(3);
				other.fill(3);
				ShardContest.settle();
				DoubleSupplier leader = one.stop(one.leader(), Replica::kill);
				DoubleSupplier follower = other.stop(other.follower(), Replica::kill);
				ofLeaders.add(leader.getAsDouble());
				ofFollowers.add(follower.getAsDouble());
			}
		}
		Samples.save("shard-expiry-leader", ofLeaders);
		Samples.save("shard-expiry-follower", ofFollowers);
	}

	/** A leader's crash gives two figures: for the election, and for its shards. */
	static void crash() {
		List<Double> elections = new ArrayList<>();
		List<Double> ofLeaders = new ArrayList<>();
		List<Double> ofFollowers = new ArrayList<>();
		try (Release release = new Release()) {
			ShardedRelease sharded = new ShardedRelease(release, 64, RecordedShardEvents.class, NoShardState.class);
			sharded.helm("--wait");
			for (int run = 0; run < 2 * Size.runs(4); run++) {
				List<PodView> pods = release.awaitPods(3, PodView::isReady);
				Spread before = sharded.awaitEven(pods);
				PodView leader = release.watchedLeader();
				boolean ofLeader = run % 2 == 0;
				PodView victim = ofLeader ? leader
						: pods.stream().filter((pod) -> !pod.name().equals(leader.name())).findFirst().orElseThrow();
				Release.await("the container in a member Lease")
					.until(() -> release.get("leases").toString().contains(victim.containerId("app")));
				Contest.randomPhase();
				long killed = release.signal(victim, "app", "KILL");
				(ofLeader ? ofLeaders : ofFollowers)
					.add((sharded.ledger.awaitSuccessors(before.of(victim.name())) - killed) / 1e6);
				if (ofLeader) {
					elections.add((release.ledger.awaitReign(elections.size() + 2).start() - killed) / 1e6);
				}
				// A new pod, because a second restart would be delayed.
				release.kubectl("delete", "pod", victim.name(), "--force", "--grace-period=0");
			}
			sharded.ledger.assertNoOverlap();
		}
		Samples.save("shard-crash-election", elections);
		Samples.save("shard-crash-leader", ofLeaders);
		Samples.save("shard-crash-follower", ofFollowers);
	}

}
