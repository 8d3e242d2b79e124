package io.leaderelection.simulation;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(NoLogs.class)
class ShardSimulationTests {

	@Test
	void noSeedBreaksAnInvariant() {
		Seeds.run(Subject.SHARDS, 200, 2000).values().forEach((tally) -> {
			assertThat(tally.sum("terms of shards")).isGreaterThanOrEqualTo(tally.sum("seeds") / 2);
			assertThat(tally.sum("runs of tasks")).isGreaterThanOrEqualTo(tally.sum("seeds") / 2);
		});
	}

	@Test
	void norWhileReplicasWithdrawAndStand() {
		Seeds.run(Subject.CANDIDACY_WITH_SHARDS, 60, 400).values().forEach((tally) -> {
			assertThat(tally.sum("withdrawals")).isGreaterThanOrEqualTo(tally.sum("seeds"));
			assertThat(tally.sum("terms of shards")).isGreaterThanOrEqualTo(tally.sum("seeds") / 2);
		});
	}

	@Test
	void aSeedAlwaysTellsTheSameStory() {
		assertThat(Simulation.history(7, Subject.SHARDS)).contains("GRANTED shard")
			.isEqualTo(Simulation.history(7, Subject.SHARDS));
	}

}
