package io.leaderelection.simulation;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(NoLogs.class)
class SimulationTests {

	@Test
	void noSeedBreaksAnInvariant() {
		Seeds.run(Subject.ELECTION, 1000, 20_000).values().forEach((tally) -> {
			assertThat(tally.sum("jobs")).isGreaterThanOrEqualTo(tally.sum("seeds"));
			assertThat(tally.sum("scheduled runs")).isGreaterThanOrEqualTo(tally.sum("seeds") / 7);
		});
	}

	@Test
	void norWhileReplicasWithdrawAndStand() {
		Seeds.run(Subject.CANDIDACY, 300, 3000).values().forEach((tally) -> {
			assertThat(tally.sum("withdrawals")).isGreaterThanOrEqualTo(tally.sum("seeds"));
			assertThat(tally.sum("jobs")).isGreaterThanOrEqualTo(tally.sum("seeds"));
		});
	}

	@Test
	void aSeedAlwaysTellsTheSameStory() {
		assertThat(Simulation.history(7, Subject.ELECTION)).contains("GRANTED")
			.isEqualTo(Simulation.history(7, Subject.ELECTION))
			.isNotEqualTo(Simulation.history(8, Subject.ELECTION));
	}

}
