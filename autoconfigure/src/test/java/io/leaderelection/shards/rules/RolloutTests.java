package io.leaderelection.shards.rules;

import java.util.List;
import java.util.Set;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class RolloutTests {

	private final Rollout rollout = new Rollout();

	@ParameterizedTest
	@CsvSource({ "7d9f8b6c5d, 5c6b7f9d88, true", "7d9f8b6c5d, 7d9f8b6c5d, false", "'', 5c6b7f9d88, true",
			"'', unknown, true", "unknown, unknown, false", "'', '', false" })
	void onlyTwoRevisionsMakeARolloutWhateverThePodsAreCalled(String one, String other, boolean underWay) {
		assertThat(this.rollout.isUnderWay(List.of(able("shop-0", one, 1), able("shop-5c6b7f9d88-q7wzn", other, 1))))
			.isEqualTo(underWay);
	}

	@Test
	void aNewLeaderKnowsTheNewRevisionAmongThoseThatItSawAtOnce() {
		Member old = able("old", "7d9f8b6c5d", 1);
		Member earlier = able("earlier", "5c6b7f9d88", 1);
		Member leader = able("leader", "5c6b7f9d88", 2);
		assertThat(this.rollout.ofNewestRevision(List.of(old, earlier, leader))).containsExactlyInAnyOrder(earlier,
				leader);
	}

	private Member able(String pod, String revision, long now) {
		Member member = Member.of(0, pod, 1);
		this.rollout.note(member, new MemberReport(member.id(), 4, 0, Set.of(), Set.of(), Condition.UNTOLD, revision),
				now);
		return member;
	}

}
