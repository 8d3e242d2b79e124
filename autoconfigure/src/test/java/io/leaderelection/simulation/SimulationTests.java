package io.leaderelection.simulation;

import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class SimulationTests {

	private static final long FIRST_SEED = Long.getLong("simulation.first", 1);

	private static final long SEEDS = Long.getLong("simulation.seeds", 20_000);

	@Test
	void noSeedBreaksAnInvariant() {
		LongAdder grants = new LongAdder();
		LongAdder excused = new LongAdder();
		LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS).parallel().mapToObj(Simulation::run).forEach((outcome) -> {
			grants.add(outcome.grants());
			excused.add(outcome.overlapExcused() ? 1 : 0);
		});
		System.out.printf("%d seeds, %d terms, %d seeds with an overlap under a documented exception%n", SEEDS,
				grants.sum(), excused.sum());
		assertThat(grants.sum()).isGreaterThanOrEqualTo(SEEDS);
	}

	@Test
	void aSeedAlwaysTellsTheSameStory() {
		assertThat(Simulation.history(7)).contains("GRANTED")
			.isEqualTo(Simulation.history(7))
			.isNotEqualTo(Simulation.history(8));
	}

}
