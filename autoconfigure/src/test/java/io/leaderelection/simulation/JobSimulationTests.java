package io.leaderelection.simulation;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(NoLogs.class)
class JobSimulationTests {

	@Test
	void noSeedBreaksAnInvariant() {
		Tally tally = Seeds.run(JobSimulation::check, 60, 300);
		assertThat(tally.sum("runs of keys")).isGreaterThan(10 * tally.sum("seeds"));
	}

	@ParameterizedTest
	@EnumSource
	void aRareStoryHappensAndBreaksNoInvariant(JobStory story) {
		StringBuilder history = new StringBuilder();
		assertThat(story.run(history)).as(history::toString).isNull();
	}

	@Test
	void aSeedAlwaysTellsTheSameStory() {
		assertThat(JobSimulation.history(7)).contains("finishes tenant1").isEqualTo(JobSimulation.history(7));
	}

}
