package io.leaderelection.shards.rules;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import static io.leaderelection.election.rules.Timings.SECOND;
import static io.leaderelection.shards.rules.Members.kept;
import static org.assertj.core.api.Assertions.assertThat;

class SpreadTests {

	private static final Member A = new Member(0, "a#1");

	private static final Member B = new Member(1, "b#1");

	private static final Member C = new Member(2, "c#1");

	private static final Member D = new Member(3, "d#1");

	private final Members members = new Members();

	private final Map<Member, Rank> ranks = new LinkedHashMap<>();

	private final Map<Member, Set<Integer>> avoids = new HashMap<>();

	private final Map<Member, Integer[]> tries = new HashMap<>();

	private Table table = new Table(1, 64, Map.of(), Set.of());

	@BeforeEach
	void threeAbleMembers() {
		List.of(A, B, C).forEach((member) -> this.ranks.put(member, Rank.ABLE));
		settle();
		this.members.known.listed();
	}

	/** Returns how many shards have moved. */
	private long settle() {
		Table before = this.table;
		for (int round = 0; round < 5; round++) {
			this.ranks.forEach((member, rank) -> this.members.renew(member, this.table, rank,
					this.avoids.getOrDefault(member, Set.of()), this.tries.getOrDefault(member, new Integer[0])));
			this.table = this.members.revise(this.table);
		}
		assertThat(this.members.revise(this.table)).isSameAs(this.table);
		return this.table.grants()
			.entrySet()
			.stream()
			.filter((each) -> !each.getValue().equals(before.grants().get(each.getKey())))
			.count();
	}

	private List<Integer> sizes() {
		return Stream.of(A, B, C, D).map((member) -> kept(this.table, member).size()).toList();
	}

	@ParameterizedTest
	@EnumSource(names = "ABLE", mode = EnumSource.Mode.EXCLUDE)
	void aLowerRankGetsNoShardAndGivesUpItsOwn(Rank rank) {
		this.ranks.put(D, rank);
		assertThat(settle()).isZero();
		this.ranks.put(C, rank);
		assertThat(settle()).isEqualTo(21);
		assertThat(sizes()).containsExactly(32, 32, 0, 0);
	}

	@ParameterizedTest
	@EnumSource
	void whenAllHaveOneRankNothingMoves(Rank rank) {
		this.ranks.replaceAll((member, able) -> rank);
		assertThat(settle()).isZero();
		assertThat(sizes()).containsExactly(22, 21, 21, 0);
	}

	@Test
	void avoidedShardsAreSpreadOverTheOthersAndPushNoneAround() {
		this.avoids.put(A, kept(this.table, A));
		assertThat(settle()).isEqualTo(22);
		assertThat(sizes()).containsExactly(0, 32, 32, 0);
	}

	@Test
	void aShardThatAllAvoidStaysWhereItIs() {
		this.ranks.keySet().forEach((member) -> this.avoids.put(member, Set.of(5)));
		assertThat(settle()).isZero();
	}

	@Test
	void aTrialMovesOneShardThereAndBack() {
		this.ranks.put(D, Rank.FAILING);
		this.tries.put(D, new Integer[] { 30 });
		assertThat(settle()).isOne();
		assertThat(kept(this.table, D)).containsOnly(30);
		this.tries.clear();
		assertThat(settle()).isOne();
		assertThat(sizes()).containsExactly(22, 21, 21, 0);
	}

	@Test
	void aSilentMemberKeepsItsShardsAndGetsNoMore() {
		this.ranks.remove(B);
		this.members.now += 7 * SECOND;
		assertThat(settle()).isZero();
		this.ranks.remove(C);
		this.members.release(C);
		settle();
		assertThat(sizes()).containsExactly(43, 21, 0, 0);
	}

	@ParameterizedTest
	@CsvSource({ "4, 0", "40, 16" })
	void onlyAfterAnEarlyDeathMustANewcomerLiveAWhile(int life, int sharedAtOnce) {
		this.ranks.put(D, Rank.ABLE);
		settle();
		for (int second = 0; second < life; second++) {
			this.members.now += SECOND;
			settle();
		}
		this.ranks.remove(D);
		this.members.release(D);
		settle();
		Member successor = new Member(3, "d#2");
		this.ranks.put(successor, Rank.ABLE);
		assertThat(settle()).isEqualTo(sharedAtOnce);
		this.members.now += 12 * SECOND;
		settle();
		assertThat(kept(this.table, successor)).hasSize(16);
	}

}
