package io.leaderelection.simulation;

import java.util.List;
import java.util.Set;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.shards.rules.Table;
import io.leaderelection.simulation.ApiServer.Stored;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Each excuse that the referees grant is needed, and is not needed one step short of its
 * limit.
 */
@ExtendWith(NoLogs.class)
class LimitTests {

	@ParameterizedTest
	@CsvSource({ "0, 1.08, false", "0, 1.45, true", "1, 1.08, false", "1, 1.45, true" })
	void aFastClockLetsASuccessorStartBeforeTheHalt(int shards, double rate, boolean overlaps) {
		Script script = new Script(shards);
		Node first = leadingAlone(script);
		script.start("fast", Simulation.DEFAULTS, rate);
		script.run(5);
		script.startDeafJob(first);
		first.cutOffUntil(script.in(60));
		script.run(30);
		assertThat(first.replica.alive).isFalse();
		assertThat(script.limitsMet()).isEqualTo(overlaps ? Set.of(Limit.CLOCK_RATE) : Set.of());
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 1 })
	void aPausedProcessKeepsItsWork(int shards) {
		Script script = new Script(shards);
		Node first = leadingAlone(script);
		script.start("second");
		script.startDeafJob(first);
		first.replica.pausedUntil = script.in(25);
		script.run(30);
		assertThat(script.limitsMet()).containsExactly(Limit.PAUSE);
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 1 })
	void aProcessThatNeverHaltsKeepsItsWork(int shards) {
		Script script = new Script(shards);
		script.simulation.afterLosses = List.of(AfterLoss.REJOIN);
		Node first = leadingAlone(script);
		script.start("second");
		script.startDeafJob(first);
		first.cutOffUntil(script.in(60));
		script.run(30);
		assertThat(script.limitsMet()).containsExactly(Limit.NO_EXIT);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void deletingAllLeasesHidesAnOwnerOnlyFromAReplicaThatNeverSawIt(boolean sawIt) {
		Script script = new Script(1);
		Node first = leadingAlone(script);
		if (sawIt) {
			script.start("second");
			script.run(1);
		}
		first.cutOffUntil(script.in(60));
		script.simulation.shards.deleteAllLeases();
		if (!sawIt) {
			script.start("second");
		}
		script.run(40);
		assertThat(script.simulation.shards.replicas()).anyMatch((replica) -> !replica.sharding.owned().isEmpty());
		assertThat(script.limitsMet()).isEqualTo(sawIt ? Set.of() : Set.of(Limit.TAMPERING, Limit.UNSEEN_OWNER));
		assertThat(
				List.of(script.simulation.referee.longestOverlap(), script.simulation.shards.referee.longestOverlap()))
			.allSatisfy((overlap) -> assertThat(overlap).isBetween(sawIt ? 0 : 5 * World.SECOND,
					sawIt ? 0 : 10 * World.SECOND));
	}

	@ParameterizedTest
	@CsvSource({ "false, false, true", "true, false, false", "false, true, false" })
	void anOlderTableHidesAGrantOnlyFromAReplicaThatHasNoSignOfIt(boolean sawIt, boolean reported, boolean overlaps) {
		Script script = new Script(8);
		script.simulation.fastFailover = true;
		ShardSimulation shards = script.simulation.shards;
		Node leader = leadingAlone(script);
		Node owner = script.start("owner");
		while (shards.referee.grants() == 8) {
			script.run(0.01);
		}
		List<Stored> tables = shards.server.history(Table.PLACE);
		script.run(reported ? 3 : 0);
		owner.cutOffUntil(script.in(60));
		// Until the owner counts as silent, or it would be given the same shards again.
		leader.kubeletSilentUntil = script.in(8);
		script.simulation.kill(leader.replica);
		if (sawIt) {
			script.start("next");
			script.run(1);
		}
		shards.tamper(Table.PLACE, (table) -> tables.get(tables.size() - 2));
		if (!sawIt) {
			script.start("next");
		}
		script.run(40);
		assertThat(shards.replicas()).anyMatch((replica) -> replica.sharding.owned().size() == 8);
		assertThat(script.limitsMet().contains(Limit.UNSEEN_OWNER)).isEqualTo(overlaps);
	}

	@Test
	void aHiddenOwnerThatCanWriteButNotWatchLeadsUntilItNoticesThat() {
		Script script = new Script(2);
		// Two, because the newcomer takes the member Lease of one.
		List<Node> owners = List.of(leadingAlone(script), script.start("second"));
		script.run(30);
		// Or the newcomer would share with them, and so end the overlap itself.
		owners.forEach((owner) -> owner.beUnreadyUntil(script.in(120)));
		script.run(10);
		for (Node owner : owners) {
			owner.cutOffUntil(script.in(1));
			owner.deafUntil = script.in(120);
		}
		script.simulation.shards.deleteAllLeases();
		script.start("third");
		script.run(60);
		assertThat(script.limitsMet()).contains(Limit.UNSEEN_OWNER);
		assertThat(script.simulation.shards.referee.longestOverlap()).isBetween(10 * World.SECOND, 25 * World.SECOND);
	}

	@ParameterizedTest
	@CsvSource({ "6, true", "15, false" })
	void aLeaderWaitsItsOwnLeaseDurationForAnOwnerWhoseLeaseItNeverSaw(int leaseSeconds, boolean overlaps) {
		Script script = new Script(1);
		Node first = leadingAlone(script);
		first.cutOffUntil(script.in(60));
		script.simulation.server.delete();
		script.simulation.shards.tamper(0, (member) -> null);
		script.start("second", Simulation.timings(leaseSeconds, 4, 1000), 1);
		script.run(30);
		assertThat(script.limitsMet().contains(Limit.UNSEEN_OWNER)).isEqualTo(overlaps);
	}

	@ParameterizedTest
	@CsvSource({ "0, 0, false", "0, 5, true", "1, 0, false", "1, 5, true" })
	void aWallClockThatGoesBackLetsAnOldExitPassForANewOne(int shards, int setBack, boolean overlaps) {
		Script script = new Script(shards);
		script.simulation.fastFailover = true;
		Node first = leadingAlone(script);
		first.kubeletSilentUntil = script.in(30);
		first.restartDelay = () -> 0;
		script.simulation.kill(first.replica);
		first.wallOffset -= setBack * World.SECOND;
		script.run(25);
		script.start("second");
		script.run(4);
		first.cutOffUntil(script.in(60));
		script.run(20);
		assertThat(script.limitsMet()).isEqualTo(overlaps ? Set.of(Limit.WALL_CLOCK) : Set.of());
	}

	@ParameterizedTest
	@CsvSource({ "40, false", "80, true" })
	void aReplicaWithoutShardsWaitsThreeLeaseDurationsForTheLastOwner(int drainSeconds, boolean overlaps) {
		Script script = new Script(1);
		script.simulation.shards.mixesVersions = true;
		Node first = leadingAlone(script);
		script.simulation.shards.count = 0;
		Node old = script.start("old");
		((StarterReplica) first.replica).shards.workload.startDeafJob(drainSeconds * World.SECOND);
		script.simulation.world.after(drainSeconds * World.SECOND, () -> script.simulation.kill(first.replica));
		first.replica.shutDown();
		script.run(90);
		assertThat(script.simulation.referee.someLeader()).isSameAs(old.replica);
		assertThat(script.limitsMet()).isEqualTo(overlaps ? Set.of(Limit.LEADER_WITHOUT_SHARDS) : Set.of());
	}

	private static Node leadingAlone(Script script) {
		Node first = script.start("first");
		script.run(5);
		return first;
	}

}
