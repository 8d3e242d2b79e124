package io.leaderelection.shards.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;

import io.leaderelection.election.rules.Signature;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.shards.rules.Members.SECOND;
import static io.leaderelection.shards.rules.Members.kept;
import static org.assertj.core.api.Assertions.assertThat;

class PlannerTests {

	private static final Member A = new Member(0, "a#1");

	private static final Member B = new Member(1, "b#1");

	private static final Member C = new Member(2, "c#1");

	private final Members members = new Members();

	private Table settled(int count, Member... owners) {
		return this.members.settle(new Table(1, count, Map.of(), Set.of()), List.of(owners), count);
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 7, 64, 1024 })
	void joinsAndLeavesMoveOnlyWhatTheyMust(int count) {
		Random random = new Random(count);
		List<Member> present = new ArrayList<>(List.of(A));
		Table table = settled(count, A);
		for (int change = 0; change < 160; change++) {
			Table before = table;
			boolean join = present.size() < Member.SEATS && (present.size() == 1 || random.nextInt(10) < 9);
			Member member = join ? new Member(this.members.known.freeSeats().get(0), "m#" + change)
					: present.remove(random.nextInt(present.size()));
			if (join) {
				present.add(member);
			}
			else {
				this.members.release(member);
			}
			Table after = this.members.settle(before, present, count);
			long moved = after.grants()
				.entrySet()
				.stream()
				.filter((now) -> !now.getValue().equals(before.grants().get(now.getKey())))
				.count();
			assertThat(moved).isEqualTo(join ? count / present.size() : kept(before, member).size());
			Map<Member, Long> sizes = after.grants()
				.values()
				.stream()
				.collect(Collectors.groupingBy(Table.Grant::owner, Collectors.counting()));
			assertThat(after.grants()).hasSize(count);
			assertThat(present).allSatisfy((each) -> assertThat(sizes.getOrDefault(each, 0L))
				.isBetween((long) count / present.size(), (count + present.size() - 1L) / present.size()));
			table = after;
		}
		assertThat(present.size()).isGreaterThan(90);
	}

	@Test
	void aStuckShardHoldsBackNoOther() {
		Table table = settled(6, A);
		this.members.renew(B, 6, table.serial(), Set.of());
		table = this.members.revise(table);
		this.members.renew(A, 6, table.serial(), Set.of(0, 1, 2, 4));
		table = this.members.revise(table);
		assertThat(kept(table, B)).containsOnly(3, 5);
		assertThat(table.grants().get(4).owner()).isEqualTo(A);
	}

	@Test
	void aMemberThatIsLeavingGetsNone() {
		Table table = settled(6, A, B, C);
		this.members.renew(B, 0, table.serial(), Set.of());
		this.members.release(C);
		assertThat(kept(this.members.revise(table), A)).hasSize(6);
	}

	@Test
	void aRefusedShardGoesElsewhereOrWaitsAndDisturbsNoOther() {
		Table before = settled(4, A, B);
		this.members.renew(A, 4, before.serial(), Set.of(1), 0);
		Table moved = this.members.revise(before);
		assertThat(kept(moved, B)).containsOnly(0, 2, 3);
		this.members.renew(B, 4, moved.serial(), Set.of(2, 3), 0);
		assertThat(this.members.revise(moved).grants()).containsOnlyKeys(1, 2, 3)
			.allSatisfy((shard, grant) -> assertThat(grant).isEqualTo(before.grants().get(shard)));
	}

	@Test
	void theCountChangesOnceAllAgreeAndEveryShardIsBack() {
		Table table = settled(4, A, B);
		this.members.renew(A, 9, table.serial(), kept(table, A));
		assertThat(this.members.revise(table)).isSameAs(table);
		this.members.renew(B, 9, table.serial(), kept(table, B));
		table = this.members.revise(table);
		this.members.renew(A, 9, table.serial(), Set.of());
		this.members.renew(B, 9, table.serial(), Set.of(3));
		table = this.members.revise(table);
		assertThat(table.count()).isEqualTo(4);
		assertThat(table.grants()).containsOnlyKeys(3);
		assertThat(this.members.settle(table, List.of(A, B), 9).grants()).hasSize(9);
	}

	@Test
	void aRebuiltTableGivesNothingUntilEveryMemberHasLetGo() {
		settled(4, A, B);
		Table table = new Planner(this.members.known, 50, 0).rebuild(4);
		this.members.renew(A, 4, 50, Set.of());
		this.members.renew(B, 4, 49, Set.of());
		assertThat(this.members.revise(table)).isSameAs(table);
		this.members.renew(B, 4, 50, Set.of(3));
		assertThat(this.members.revise(table)).isSameAs(table);
		this.members.release(B);
		assertThat(kept(this.members.revise(table), A)).hasSize(4);
	}

	@Test
	void andWaitsForAnOwnerThatIsFirstSeenAfterwards() {
		Table table = new Planner(this.members.known, 50, 0).rebuild(4);
		this.members.renew(A, 4, 50, Set.of());
		this.members.renew(B, 4, 12, Set.of(3));
		assertThat(this.members.revise(table)).isSameAs(table);
		this.members.renew(B, 4, 50, Set.of());
		assertThat(this.members.revise(table).grants()).hasSize(4);
	}

	@Test
	void andWaitsForOneThatOnlyASignatureStillNames() {
		this.members.write(B.seat(), "", 1, new Signature(B.id(), 1, null), Map.of());
		assertThat(new Planner(this.members.known, 50, 0).rebuild(4).unconfirmed()).containsOnly(B);
	}

	@Test
	void anExpiredMemberKeepsItsShardsUntilItsLeaseIsReleased() {
		Table table = settled(4, A, B);
		this.members.now = 15 * SECOND - 1;
		this.members.renew(A, 4, table.serial(), kept(table, A));
		assertThat(this.members.known.toEnd(this.members.now)).isEmpty();
		this.members.now++;
		assertThat(this.members.known.toEnd(this.members.now)).containsExactly(B);
		assertThat(this.members.revise(table)).isSameAs(table);
		this.members.release(B);
		assertThat(kept(this.members.revise(table), A)).hasSize(4);
	}

	@Test
	void aReleaseMadeByAnEditIsWaitedOut() {
		Table table = settled(4, A, B);
		this.members.write(B.seat(), "", 1, new Signature(B.id(), 1, null), ShardFormat.endOf(B));
		assertThat(this.members.revise(table).grants().get(3).owner()).isEqualTo(B);
		assertThat(this.members.known.isOver(B, 15 * SECOND - 1)).isFalse();
		assertThat(this.members.known.isOver(B, 15 * SECOND)).isTrue();
	}

}
