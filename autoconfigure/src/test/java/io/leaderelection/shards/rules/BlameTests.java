package io.leaderelection.shards.rules;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * One replica's view, with the test playing its tasks and one other member.
 */
class BlameTests {

	private final Blame blame = new Blame(new Timings(15 * SECOND, 10 * SECOND, 2 * SECOND, 10 * SECOND), 0);

	private long now;

	private Set<Integer> held = Set.of(0, 1);

	private Set<Integer> heldThere = Set.of();

	private Set<Integer> failingThere = Set.of();

	private void fail(boolean repeated, int... shards) {
		for (int shard : shards) {
			this.blame.taskFailed(new ShardInput.TaskFailed(shard, null, repeated, this.now + 8 * SECOND, 6 * SECOND),
					this.now);
		}
		pass(0);
	}

	private void pass(int seconds) {
		for (int second = 0; second <= seconds; second++) {
			this.now += (second > 0) ? SECOND : 0;
			MemberReport report = new MemberReport("b#1", 4, 1, this.heldThere, Set.of(),
					new Condition(Rank.ABLE, 2 * SECOND, this.failingThere, 6 * SECOND, Set.of(), Set.of()), "");
			this.blame.review(this.held, List.of(new KnownMembers.Heard(new Member(1, "b#1"), report, this.now)),
					this.now);
		}
	}

	private void failAndMove(Integer... shards) {
		Stream.of(shards).forEach((shard) -> fail(true, shard));
		assertThat(this.blame.avoided()).containsOnly(shards);
		this.held = Set.of();
		this.heldThere = Set.of(shards);
	}

	@Test
	void aSingleFailureMovesNothing() {
		fail(false, 0, 1);
		assertThat(this.blame.avoided()).isEmpty();
		assertThat(this.blame.failing()).isEmpty();
	}

	@Test
	void shardsThatFailElsewhereTooClearTheReplicaAndDoNotMoveAgain() {
		failAndMove(0, 1);
		this.failingThere = Set.of(0, 1);
		pass(60);
		assertThat(this.blame.isToBlame()).isFalse();
		this.held = Set.of(0);
		this.heldThere = Set.of(1);
		this.failingThere = Set.of(1);
		fail(true, 0);
		assertThat(this.blame.failing()).containsOnly(0);
		assertThat(this.blame.avoided()).isEmpty();
	}

	@Test
	void unlessTheOthersRecoverAndThisReplicaDoesNot() {
		shardsThatFailElsewhereTooClearTheReplicaAndDoNotMoveAgain();
		this.failingThere = Set.of();
		pass(7);
		fail(true, 0);
		assertThat(this.blame.avoided()).containsOnly(0);
	}

	@Test
	void oneShardThatRunsWellElsewhereCostsTheReplicaNoOther() {
		failAndMove(0);
		pass(60);
		assertThat(this.blame.isToBlame()).isFalse();
		assertThat(this.blame.avoided()).isEmpty();
	}

	@Test
	void twoMakeItFailingAndItIsTriedEverMoreRarelyUntilOneTrialGoesWell() {
		failAndMove(0, 1);
		pass(5);
		assertThat(this.blame.isToBlame()).isFalse();
		pass(1);
		assertThat(this.blame.isToBlame()).isTrue();
		for (int wait : List.of(30, 60, 120, 240, 480, 600, 600)) {
			pass(wait - 1);
			assertThat(this.blame.trial(this.now)).isEmpty();
			pass(1);
			assertThat(this.blame.trial(this.now)).containsOnly(1);
			this.held = Set.of(1);
			fail(false, 1);
			this.held = Set.of();
		}
		pass(600);
		this.held = Set.of(1);
		pass(6);
		assertThat(this.blame.isToBlame()).isFalse();
		assertThat(this.blame.avoided()).isEmpty();
	}

}
