package io.leaderelection.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;

/**
 * Measurements by name, kept in files so that the parts can run separately. One that is
 * missing reads as NaN.
 */
final class Samples {

	private static final Path DIRECTORY = Project.TARGET.resolve("benchmark");

	private static FileTime oldest = FileTime.fromMillis(0);

	private Samples() {
	}

	/** Hides what earlier runs measured, unless that is wanted. */
	static void begin(boolean withEarlierRuns) {
		oldest = FileTime.fromMillis(withEarlierRuns ? 0 : System.currentTimeMillis());
	}

	static boolean has(String name) {
		return Files.exists(file(name))
				&& Waits.get(() -> Files.getLastModifiedTime(file(name))).compareTo(oldest) >= 0;
	}

	private static Path file(String name) {
		return DIRECTORY.resolve(name + ".txt");
	}

	static void save(String name, Collection<? extends Number> values) {
		Waits.run(() -> Files.createDirectories(DIRECTORY));
		Waits.run(() -> Files.write(file(name), values.stream().map(Object::toString).toList()));
		System.out.printf("%-34s n=%-3d median %10.1f  worst %10.1f%n", name, values.size(), median(name), worst(name));
	}

	static void save(String name, Number value) {
		save(name, List.of(value));
	}

	static List<Double> sorted(String name) {
		return has(name)
				? Waits.get(() -> Files.readAllLines(file(name))).stream().map(Double::valueOf).sorted().toList()
				: List.of(Double.NaN);
	}

	static double median(String name) {
		List<Double> values = sorted(name);
		return (values.get(values.size() / 2) + values.get((values.size() - 1) / 2)) / 2;
	}

	static double worst(String name) {
		return Collections.max(sorted(name));
	}

}
