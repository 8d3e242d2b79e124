package io.leaderelection.benchmark;

import java.util.Collection;

import io.leaderelection.harness.Waits;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs a class's JMH methods, and saves the time and the bytes of each under its name.
 */
final class Jmh {

	private Jmh() {
	}

	static void measure(Class<?> benchmark) {
		Collection<RunResult> results = Waits.get(() -> new Runner(new OptionsBuilder().include(benchmark.getName())
			.forks(1)
			.warmupIterations(3)
			.warmupTime(TimeValue.seconds(1))
			.measurementIterations(Size.isSmallest() ? 1 : 5)
			.measurementTime(TimeValue.seconds(1))
			.addProfiler(GCProfiler.class)
			.shouldFailOnError(true)
			.verbosity(VerboseMode.SILENT)
			.build()).run());
		for (RunResult result : results) {
			String name = result.getPrimaryResult().getLabel();
			Samples.save(name + "-nanos", result.getPrimaryResult().getScore());
			Samples.save(name + "-bytes", result.getSecondaryResults().get("gc.alloc.rate.norm").getScore());
		}
	}

}
