package io.leaderelection.simulation;

import java.util.List;
import java.util.Set;

import io.leaderelection.shards.rules.Rank;
import io.leaderelection.shards.rules.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Histories of shards that few seeds tell. Each script fails if a step of its story does
 * not happen.
 */
@ExtendWith(NoLogs.class)
class RareHistoryTests {

	@Test
	void aWatchIsKeptThroughSlowRenewals() {
		Script script = scriptWith(1);
		ShardServer server = script.simulation.shards.server;
		Node owner = script.start("owner");
		script.run(5);
		SimulatedWatch<?> watch = shardsOf(owner).watch();
		owner.answersLateBy = 3 * World.SECOND;
		script.awaitWrite(0, () -> owner.answersLateBy = 0);
		long silentSince = script.in(0);
		server.readOnlyUntil = script.in(7.6);
		script.awaitWrite(0, () -> assertThat(script.in(0) - silentSince).as("the watch's silence")
			.isGreaterThan(Simulation.DEFAULTS.watchSilence()));
		script.run(5);
		assertThat(shardsOf(owner).watch()).as("the watch is replaced").isSameAs(watch);
		assertThat(script.simulation.shards.referee.grants()).isOne();
	}

	@Test
	void aMemberThatReturnsAfterItsReleaseCounts() {
		Script script = scriptWith(1);
		ShardServer server = script.simulation.shards.server;
		Node leader = script.start("leader");
		script.run(5);
		Node observer = script.start("observer");
		// Or the newcomer would be on probation until after the pause.
		leader.beUnreadyUntil(script.in(120));
		observer.beUnreadyUntil(script.in(120));
		script.run(5);
		// With the shard free, the first table after the return names the member.
		for (Node owner : List.of(leader, observer)) {
			script.await("it has the shard", () -> !owned(owner).isEmpty());
			shardsOf(owner).sharding.stepDown("a key", 25 * World.SECOND);
		}
		Node late = script.start("late");
		script.awaitWrite(2, () -> {
			late.repliesDroppedUntil = script.in(0.1);
			late.refusedUntil = script.in(15.1);
		});
		String member = server.stored(2).spec().holder();
		script.run(14.5);
		// So it learns of the release, the return and the grant in one turn.
		observer.replica.pausedUntil = script.in(7);
		script.await("the leader releases the member", () -> server.stored(2).spec().holder().isEmpty());
		script.await("the same member returns", () -> server.stored(2).spec().holder().equals(member));
		script.await("it gets the shard", () -> !owned(late).isEmpty());
		assertThat(script.in(0)).as("the end of the pause").isLessThan(observer.replica.pausedUntil);
		script.run(10);
		leader.replica.shutDown();
		script.await("the able replica leads", () -> script.simulation.referee.someLeader() == late.replica);
		late.replica.stepDown();
		script.await("the observer leads", () -> script.simulation.referee.someLeader() == observer.replica);
		script.run(20);
		assertThat(owned(late)).isNotEmpty();
		assertThat(script.limitsMet()).isEmpty();
	}

	@Test
	void aLongerLeaseIsWaitedOutAfterAnEditOfItsHolder() {
		Script script = scriptWith(1);
		Node owner = script.start("owner", Simulation.timings(30, 25, 2000), 1);
		script.await("the owner has the shard", () -> !owned(owner).isEmpty());
		owner.cutOffUntil(script.in(60));
		script.simulation.shards.tamper(0, (member) -> ShardNemesis.withHolder(member, "stranger", 30));
		script.simulation.server.delete();
		Node next = script.start("next");
		script.run(20);
		assertThat(((StarterReplica) next.replica).election.isLeader()).isTrue();
		assertThat(owned(owner)).isNotEmpty();
		assertThat(owned(next)).isEmpty();
		script.await("the next has the shard", () -> !owned(next).isEmpty());
	}

	@Test
	void aNewReplicaWhoseReadinessHasComeAndGonePassesItsProbe() {
		Script script = scriptWith(2);
		script.start("first");
		script.run(5);
		Node newcomer = script.start("newcomer");
		script.await("it starts", () -> newcomer.replica != null);
		newcomer.beUnreadyUntil(script.in(0.002));
		script.run(2);
		assertThat(newcomer.isReady()).isTrue();
		assertThat(shardsOf(newcomer).sharding.status().rank()).isEqualTo(Rank.UNREADY);
		assertThat(shardsOf(newcomer).passesReadinessProbe()).as("the probe fails").isTrue();
	}

	@Test
	void aTableThatIsLostAsATermBeginsWaitsForThatTerm() {
		Script script = scriptWith(2);
		ShardSimulation shards = script.simulation.shards;
		Node leader = script.start("leader");
		script.run(5);
		Node owner = script.start("owner");
		script.await("a shard is given back", () -> owned(leader).size() == 1);
		script.awaitWrite(Table.PLACE, () -> owner.requestsDroppedUntil = script.in(60));
		script.await("its next term begins", () -> !owned(owner).isEmpty());
		owner.cutOffUntil(script.in(60));
		shards.tamper(Table.PLACE, (table) -> null);
		assertThat(shards.server.stored(1).notes()).as("the owner's report").containsEntry("holds", "");
		script.await("the leader has let go", () -> shards.server.stored(0).notes().get("holds").isEmpty());
		script.run(0.5);
		assertThat(shards.server.stored(Table.PLACE).notes().keySet()).as("shards are given")
			.noneMatch((key) -> key.startsWith("owner"));
		assertThat(owned(owner)).isNotEmpty();
		script.await("the leader has both", () -> owned(leader).size() == 2);
		assertThat(script.limitsMet()).isEmpty();
	}

	@Test
	void aShardIsNotGivenAgainWhileAnOverlookedOwnerDrainsIt() {
		Script script = scriptWith(1);
		ShardSimulation shards = script.simulation.shards;
		Node leader = script.start("leader");
		script.run(5);
		Node overlooked = script.start("overlooked");
		leader.beUnreadyUntil(script.in(60));
		script.await("the follower has the shard", () -> !owned(overlooked).isEmpty());
		shardsOf(overlooked).workload.startDeafJob(60 * World.SECOND);
		overlooked.cutOffUntil(script.in(1));
		script.simulation.kill(leader.replica);
		shards.deleteAllLeases();
		Node second = script.start("second");
		script.await("a replica that never saw the owner takes it", () -> !owned(second).isEmpty());
		assertThat(script.limitsMet()).contains(Limit.UNSEEN_OWNER);
		script.await("the owner is back, and drains",
				() -> shards.server.stored(1) != null && owned(overlooked).isEmpty());
		overlooked.beUnreadyUntil(script.in(120));
		script.start("third");
		script.run(3);
		int grants = shards.referee.grants();
		script.simulation.kill(second.replica);
		script.await("the second owner is released", () -> shards.server.stored(0).spec().holder().isEmpty());
		script.run(5);
		assertThat(shardsOf(overlooked).workload.isRunning()).isTrue();
		assertThat(shards.referee.grants()).as("the shard is given again").isEqualTo(grants);
		script.await("it is given once the work has ended", () -> shards.referee.grants() > grants);
	}

	private static Script scriptWith(int shards) {
		Script script = new Script(shards);
		script.simulation.hasRandomWork = false;
		return script;
	}

	private static ShardedReplica shardsOf(Node node) {
		return ((StarterReplica) node.replica).shards;
	}

	private static Set<Integer> owned(Node node) {
		return (node.replica != null) ? shardsOf(node).sharding.owned() : Set.of();
	}

}
