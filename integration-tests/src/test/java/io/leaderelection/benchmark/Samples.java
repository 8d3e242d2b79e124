package io.leaderelection.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;

/**
 * Measurements by name, kept in files so that the parts can run separately.
 */
final class Samples {

	private static final Path DIRECTORY = Project.TARGET.resolve("benchmark");

	private Samples() {
	}

	static void save(String name, Collection<? extends Number> values) {
		Waits.run(() -> Files.write(Files.createDirectories(DIRECTORY).resolve(name + ".txt"),
				values.stream().map(Object::toString).toList()));
		System.out.printf("%-34s n=%-3d median %10.1f  worst %10.1f%n", name, values.size(), median(name), worst(name));
	}

	static void save(String name, Number value) {
		save(name, List.of(value));
	}

	static List<Double> sorted(String name) {
		Path file = DIRECTORY.resolve(name + ".txt");
		return Files.exists(file)
				? Waits.get(() -> Files.readAllLines(file)).stream().map(Double::valueOf).sorted().toList()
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
