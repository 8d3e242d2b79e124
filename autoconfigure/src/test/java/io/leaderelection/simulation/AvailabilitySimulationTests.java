package io.leaderelection.simulation;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(NoLogs.class)
class AvailabilitySimulationTests {

	@Test
	void noSeedBreaksAPromise() {
		Tally tally = Seeds.run(Subject.AVAILABILITY, 40, 500).get(Profile.LASTING);
		assertThat(tally.sum("runs of tasks")).isGreaterThanOrEqualTo(tally.sum("seeds"));
	}

	@Test
	void aSeedAlwaysTellsTheSameStory() {
		assertThat(Simulation.history(7, Subject.AVAILABILITY)).contains("<<")
			.isEqualTo(Simulation.history(7, Subject.AVAILABILITY));
	}

}
