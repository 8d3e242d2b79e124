package io.leaderelection.compatibility;

import java.time.Duration;
import java.util.List;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Ledger.Reign;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Shards are turned on and rolled back beside 0.1.0, whose leader does every key's work.
 */
@Tag("long")
class ShardUpgradeIT extends ArenaSuite {

	private static final int SHARDS = 6;

	@Test
	void anOldReplicaNeverLeadsWhileAShardIsLed() {
		this.arena.allowShards();
		Replica old = startOld();
		this.arena.ledger.awaitWork();
		List<Replica> sharded = this.arena.startAll(3,
				Application.sample()
					.withSource(RecordedShardWork.class)
					.with(Arena.QUICK)
					.with("--leader-election.shards=" + SHARDS));
		Waits.await("the member Leases")
			.until(() -> this.arena.admin.leases().inNamespace(this.arena.namespace).list().getItems().size() > 3);
		Replica oldFollower = startOld();
		assertThat(this.arena.shards.spans()).isEmpty();

		// Else the old follower might succeed the old leader, as it may.
		oldFollower.signal("STOP");
		old.terminate();
		awaitEvenUnder(2, sharded);
		oldFollower.signal("CONT");
		oldFollower.awaitOutput("Following " + leader(2).name());

		// The old follower would now win every race that it entered.
		sharded.forEach((replica) -> replica.proxy().delayRequests(Duration.ofMillis(300)));
		Replica stopped = leader(2);
		stopped.terminate();
		stopped.awaitExit();
		awaitEvenUnder(3, sharded);
		Replica killed = leader(3);
		killed.kill();
		killed.awaitExit();
		awaitEvenUnder(4, sharded);

		Replica last = leader(4);
		last.terminate();
		last.awaitExit();
		long lastLeft = System.nanoTime();
		Reign rolledBack = this.arena.ledger.awaitReign(5);
		assertThat(rolledBack.name()).isEqualTo(oldFollower.name());
		// A fourth duration would show as much more than this allowance.
		assertThat(Duration.ofNanos(rolledBack.start() - lastLeft))
			.isLessThan(Arena.QUICK_LEASE.multipliedBy(3).plusSeconds(3));
		long oldLeaderStopped = this.arena.ledger.awaitRevoked(1).lastWork();
		assertThat(this.arena.shards.spans()).allSatisfy((span) -> {
			assertThat(span.start()).isGreaterThan(oldLeaderStopped);
			assertThat(span.lastWork()).isLessThan(rolledBack.start());
		});
	}

	private Replica startOld() {
		return this.arena.startAll(1, OldProgram.of(Version.V0_1_0, Build.of(Version.V0_1_0))).get(0);
	}

	private Replica leader(int term) {
		return this.arena.replica(this.arena.ledger.awaitReign(term).name());
	}

	private void awaitEvenUnder(int term, List<Replica> sharded) {
		assertThat(sharded).extracting(Replica::name).contains(leader(term).name());
		this.arena.shards.awaitEven(SHARDS, sharded.stream().filter(Replica::isAlive).map(Replica::name).toList());
	}

}
