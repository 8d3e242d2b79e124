package io.leaderelection.simulation;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class SimulationTests {

	private static final long FIRST_SEED = Long.getLong("simulation.first", 1);

	private static final long SEEDS = Long.getLong("simulation.seeds", 20_000);

	@Test
	void noSeedBreaksAnInvariant() {
		Map<Profile, List<Simulation.Outcome>> outcomes = LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
			.parallel()
			.mapToObj(Simulation::run)
			.collect(Collectors.groupingBy(Simulation.Outcome::profile, TreeMap::new, Collectors.toList()));
		outcomes.forEach(SimulationTests::report);
		outcomes.values()
			.forEach((ofProfile) -> assertThat(sum(ofProfile, Simulation.Outcome::jobs)).as("jobs that ran")
				.isGreaterThanOrEqualTo(ofProfile.size()));
		outcomes.values()
			.forEach((ofProfile) -> assertThat(sum(ofProfile, Simulation.Outcome::scheduledRuns)).as("scheduled runs")
				.isGreaterThanOrEqualTo(ofProfile.size() / 7));
	}

	private static void report(Profile profile, List<Simulation.Outcome> outcomes) {
		System.out.printf("%s: %d seeds, %d terms, %d jobs (%d scheduled), %d halts%n", profile, outcomes.size(),
				sum(outcomes, Simulation.Outcome::grants), sum(outcomes, Simulation.Outcome::jobs),
				sum(outcomes, Simulation.Outcome::scheduledRuns), sum(outcomes, Simulation.Outcome::halts));
		System.out.println("  seeds in which work overlapped at a stated limit: " + outcomes.stream()
			.flatMap((outcome) -> outcome.limitsMet().stream())
			.collect(Collectors.groupingBy((limit) -> limit, TreeMap::new, Collectors.counting())));
		System.out.println("  seeds with an excused overlap of terms: "
				+ outcomes.stream().filter(Simulation.Outcome::overlapExcused).count());
		outcomes.stream()
			.filter(Simulation.Outcome::overlapExcused)
			.collect(Collectors.groupingBy(Simulation.Outcome::longestDeadline, TreeMap::new,
					Collectors.mapping(Simulation.Outcome::longestOverlap, Collectors.toList())))
			.forEach((deadline, overlaps) -> {
				Collections.sort(overlaps);
				System.out.printf("    with a renew deadline of %d s: median %.2f s, longest %.1f s%n",
						deadline / World.SECOND, overlaps.get(overlaps.size() / 2) / 1e9,
						overlaps.get(overlaps.size() - 1) / 1e9);
			});
	}

	private static long sum(List<Simulation.Outcome> outcomes, ToLongFunction<Simulation.Outcome> count) {
		return outcomes.stream().mapToLong(count).sum();
	}

	@Test
	void aSeedAlwaysTellsTheSameStory() {
		assertThat(Simulation.history(7, false)).contains("GRANTED")
			.isEqualTo(Simulation.history(7, false))
			.isNotEqualTo(Simulation.history(8, false));
	}

}
