package io.leaderelection.simulation;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class ShardSimulationTests {

	private static final long FIRST_SEED = Long.getLong("simulation.first", 1);

	private static final long SEEDS = Long.getLong("simulation.seeds", 2000);

	@Test
	void noSeedBreaksAnInvariant() {
		Map<Profile, List<ShardSimulation.Outcome>> outcomes = LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
			.parallel()
			.mapToObj(ShardSimulation::run)
			.collect(Collectors.groupingBy(ShardSimulation.Outcome::profile, TreeMap::new, Collectors.toList()));
		outcomes.forEach((profile, ofProfile) -> {
			long grants = ofProfile.stream().mapToLong(ShardSimulation.Outcome::grants).sum();
			System.out.printf("%s: %d seeds, %d terms of shards, %d seeds with an excused overlap%n", profile,
					ofProfile.size(), grants,
					ofProfile.stream().filter(ShardSimulation.Outcome::overlapExcused).count());
			assertThat(grants).as("terms of shards").isGreaterThanOrEqualTo(ofProfile.size());
		});
	}

	@Test
	void aSeedAlwaysTellsTheSameStory() {
		assertThat(Simulation.history(7, true)).contains("GRANTED shard").isEqualTo(Simulation.history(7, true));
	}

}
