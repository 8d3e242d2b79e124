package io.leaderelection.benchmark;

import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.leaderelection.apps.plain.PlainApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Footprint;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

/**
 * What the starter adds to an application with web and Actuator, on a JVM with default
 * options.
 */
final class Cost {

	private static final int STARTS = Size.runs(9);

	private static final Pattern STARTED = Pattern.compile("process running for ([0-9.]+)");

	private Cost() {
	}

	static void measure() {
		Map<String, Application> variants = new TreeMap<>(
				Map.of("without", build("mvc,actuator"), "with", build("mvc,starter")));
		Map<String, List<Double>> startups = new TreeMap<>();
		Map<String, Replica> last = new TreeMap<>();
		for (int start = 1; start <= STARTS; start++) {
			for (String variant : variants.keySet()) {
				Arena arena = new Arena();
				arena.allow("", "events", "create");
				Replica replica = arena.start(variant, variants.get(variant), null);
				replica.awaitOutput("process running for");
				startups.computeIfAbsent(variant, (key) -> new ArrayList<>())
					.add(1000 * Double
						.parseDouble(STARTED.matcher(replica.output()).results().findFirst().orElseThrow().group(1)));
				if (start < STARTS) {
					arena.stop();
				}
				else {
					Waits.await("health")
						.until(() -> replica.send("GET", "/actuator/health").statusCode() == 200
								&& (variant.equals("without") || replica.output().contains("granted to")));
					last.put(variant, replica);
				}
			}
		}
		// Idle pool threads end after a minute.
		Later.after(Duration.ofSeconds(70), () -> save(variants, startups, last));
	}

	private static void save(Map<String, Application> variants, Map<String, List<Double>> startups,
			Map<String, Replica> last) {
		variants.forEach((variant, application) -> {
			Footprint footprint = Footprint.of(last.get(variant));
			last.get(variant).close();
			List<File> jars = Stream.of(application.classpath().split(File.pathSeparator))
				.map(File::new)
				.filter(File::isFile)
				.toList();
			Samples.save("startup-" + variant, startups.get(variant));
			Samples.save("threads-" + variant, footprint.threads());
			Samples.save("heap-" + variant, footprint.liveHeapBytes() / 1e6);
			Samples.save("jars-" + variant, jars.size());
			Samples.save("jar-size-" + variant, jars.stream().mapToLong(File::length).sum() / 1e6);
		});
	}

	private static Application build(String profiles) {
		Application built = Application.outside(PlainApplication.class, "3.5.16", profiles);
		return new Application(built.classpath(), built.mainClass(), List.of(), List.of());
	}

}
