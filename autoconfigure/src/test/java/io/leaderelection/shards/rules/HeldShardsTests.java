package io.leaderelection.shards.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.shards.rules.Table.Grant;
import org.junit.jupiter.api.Test;

import static io.leaderelection.shards.rules.Members.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class HeldShardsTests {

	private static final Member SELF = new Member(0, "me#1");

	private final List<ShardEffect> effects = new ArrayList<>();

	private final HeldShards held = new HeldShards(4, new Timings(15 * SECOND, 10 * SECOND, 2 * SECOND, 10 * SECOND),
			this.effects::add);

	private final LeaseTerm memberTerm = new LeaseTerm(1, 1, () -> 0);

	private void follow(long serial, int count, Map<Integer, Long> sinceByShard) {
		Map<Integer, Grant> grants = new TreeMap<>();
		sinceByShard.forEach((shard, since) -> grants.put(shard, new Grant(SELF, since, false)));
		this.held.follow(new Table(serial, count, grants, Set.of()), 100 + serial, SELF, this.memberTerm, 0);
	}

	private List<ShardEffect.Grant> grants() {
		return this.effects.stream()
			.filter(ShardEffect.Grant.class::isInstance)
			.map(ShardEffect.Grant.class::cast)
			.toList();
	}

	@Test
	void aGrantThatWasReportedDrainedIsNotTakenUpFromALaterTable() {
		follow(5, 4, Map.of(0, 5L));
		this.held.drainAll(Reason.STEPPED_DOWN, "asked", 0);
		this.held.stopped(0);
		follow(6, 4, Map.of(0, 5L));
		assertThat(grants()).hasSize(1);
		follow(7, 4, Map.of(0, 7L));
		assertThat(grants()).extracting((grant) -> grant.term().fencingToken()).containsExactly(105L, 107L);
	}

	@Test
	void noShardOfANewCountStartsBesideOneOfTheOld() {
		follow(5, 4, Map.of(0, 5L));
		follow(6, 9, Map.of(8, 6L));
		assertThat(grants()).hasSize(1);
		assertThat(this.held.count()).isEqualTo(4);
		this.held.stopped(0);
		follow(6, 9, Map.of(8, 6L));
		assertThat(this.held.count()).isEqualTo(9);
	}

	@Test
	void overdueWorkEndsItsOwnTermAloneAndStaysHeld() {
		follow(5, 4, Map.of(0, 5L, 1, 5L));
		follow(6, 4, Map.of(1, 5L));
		assertThat(this.held.wakeAt()).hasValue(10 * SECOND);
		this.held.expire(10 * SECOND - 1);
		assertThat(grants()).allMatch((grant) -> grant.term().isValid());
		this.held.expire(10 * SECOND);
		assertThat(grants()).extracting((grant) -> grant.term().isValid()).containsExactly(false, true);
		assertThat(this.effects).endsWith(new ShardEffect.Interrupt(0, Urgency.OVERDUE));
		assertThat(this.held.isOverdue()).isTrue();
		assertThat(this.held.report(SELF, 4, Condition.UNTOLD, "").holds()).containsOnly(0, 1);
	}

}
