package io.leaderelection.simulation;

import java.util.stream.LongStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(NoLogs.class)
class JobSimulationTests {

	@Test
	void noSeedBreaksAnInvariant() {
		long first = Long.getLong("simulation.first", 1);
		long count = Long.getLong("simulation.seeds", Boolean.getBoolean("simulation.thorough") ? 300 : 60);
		Tally tally = LongStream.range(first, first + count)
			.parallel()
			.mapToObj(JobSimulation::check)
			.reduce(Tally::plus)
			.orElseThrow();
		System.out.print(tally);
		assertThat(tally.sum("runs of keys")).isGreaterThan(10 * count);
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
