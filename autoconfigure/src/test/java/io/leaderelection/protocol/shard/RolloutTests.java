package io.leaderelection.protocol.shard;

import java.util.List;
import java.util.UUID;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class RolloutTests {

	@ParameterizedTest
	@CsvSource({ "shop-7d9f8b6c5d-x2k4p, shop-5c6b7f9d88-q7wzn, true",
			"shop-7d9f8b6c5d-x2k4p, shop-7d9f8b6c5d-q7wzn, false", "shop-0, shop-1, false",
			"north-server, south-server, false", "Shop A, Shop B, false",
			"a-name-so-long-that-kubernetes-cuts-the-hash-short-abc-7d9x2k4p, a-name-so-long-that-kubernetes-cuts-the-hash-short-abc-5c6q7wzn, true",
			"a-name-so-long-that-kubernetes-cuts-the-hash-short-abc-7d9x2k4p, a-name-so-long-that-kubernetes-cuts-the-hash-short-abc-7d9q7wzn, false" })
	void onlyPodsOfTwoReplicaSetsMakeARollout(String one, String other, boolean underWay) {
		assertThat(Rollout.isUnderWay(List.of(memberOf(one), memberOf(other)))).isEqualTo(underWay);
	}

	@Test
	void aNewLeaderKnowsTheNewRevisionAmongThoseThatItSawAtOnce() {
		Member old = memberOf("shop-7d9f8b6c5d-x2k4p");
		Member earlier = memberOf("shop-5c6b7f9d88-q7wzn");
		Member leader = memberOf("shop-5c6b7f9d88-b8t2m");
		Rollout rollout = new Rollout();
		rollout.noteAble(old, 1);
		rollout.noteAble(earlier, 1);
		rollout.noteAble(leader, 2);
		assertThat(rollout.ofNewestRevision(List.of(old, earlier, leader))).containsExactlyInAnyOrder(earlier, leader);
	}

	private static Member memberOf(String pod) {
		return Member.of(0, pod + "_" + UUID.randomUUID(), 1);
	}

}
