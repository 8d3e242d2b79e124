package io.leaderelection.simulation;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Runs the seeds that the system properties ask for, on all cores.
 */
final class Seeds {

	private Seeds() {
	}

	/** Prints what happened, and returns it. */
	static Map<Profile, Tally> run(Subject subject, long usually, long thoroughly) {
		Map<Profile, Tally> tallies = seeds(usually, thoroughly).mapToObj((seed) -> Simulation.check(seed, subject))
			.collect(
					Collectors.toMap((simulation) -> simulation.profile, Simulation::tally, Tally::plus, TreeMap::new));
		tallies.forEach((profile, tally) -> System.out.printf("%s%n%s", profile, tally));
		return tallies;
	}

	/** The same, for a simulation that has no profiles. */
	static Tally run(LongFunction<Tally> check, long usually, long thoroughly) {
		Tally tally = seeds(usually, thoroughly).mapToObj(check).reduce(Tally::plus).orElseThrow();
		System.out.print(tally);
		return tally;
	}

	private static LongStream seeds(long usually, long thoroughly) {
		long first = Long.getLong("simulation.first", 1);
		long count = Long.getLong("simulation.seeds", Boolean.getBoolean("simulation.thorough") ? thoroughly : usually);
		return LongStream.range(first, first + count).parallel();
	}

}
