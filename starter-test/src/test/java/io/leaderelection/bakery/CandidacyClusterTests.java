package io.leaderelection.bakery;

import io.leaderelection.Candidacy;
import io.leaderelection.Shards;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

import static org.assertj.core.api.Assertions.assertThat;

class CandidacyClusterTests {

	@Test
	void aReplicaThatHasWithdrawnHoldsUpNoNewCount() {
		try (TestCluster cluster = TestCluster.of(Empty.class)
			.withProperties("spring.main.web-application-type=none", "leader-election.shards=4",
					"leader-election.pod.candidate-label=role=active")
			.start(1)) {
			TestReplica blue = cluster.leader();
			TestReplica green = cluster.add("leader-election.shards=6");
			cluster.awaitSettled();
			assertThat(green.bean(Shards.class).count()).isEqualTo(4);

			blue.bean(Candidacy.class).withdraw();
			cluster.awaitSettled();
			assertThat(cluster.leader()).isSameAs(green);
			assertThat(green.bean(Shards.class).owned()).hasSize(6);

			green.bean(Candidacy.class).withdraw();
			cluster.awaitSettled();
			assertThat(cluster.findLeader()).isEmpty();
			assertThat(cluster.findOwnerOf("flour")).isEmpty();

			blue.bean(Candidacy.class).stand();
			cluster.awaitSettled();
			assertThat(cluster.leader()).isSameAs(blue);
			assertThat(blue.bean(Shards.class).owned()).containsExactly(0, 1, 2, 3);
		}
	}

	@EnableAutoConfiguration
	static class Empty {

	}

}
