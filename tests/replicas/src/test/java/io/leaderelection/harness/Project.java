package io.leaderelection.harness;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

import org.junit.jupiter.api.Assumptions;

/**
 * Where things are, and how a suite says what it lacks.
 */
public final class Project {

	public static final Path ROOT = Path.of(System.getProperty("project.root", "../..")).toAbsolutePath().normalize();

	public static final Path TARGET = ROOT.resolve("tests/replicas/target");

	private static final Set<String> EXPLAINED = ConcurrentHashMap.newKeySet();

	private Project() {
	}

	public static Path newDirectory(String prefix) {
		return Waits
			.get(() -> Files.createTempDirectory(Files.createDirectories(TARGET.resolve("work")), prefix + "-"));
	}

	public static boolean isOnPath(String... programs) {
		List<String> directories = List.of(System.getenv("PATH").split(File.pathSeparator));
		return Stream.of(programs)
			.allMatch((program) -> directories.stream()
				.anyMatch((directory) -> Files.isExecutable(Path.of(directory, program))));
	}

	/** Skips the test without the thing, except in CI, where it fails. */
	public static void require(boolean available, String howToGetIt) {
		if (!available) {
			if (Boolean.parseBoolean(System.getenv("CI"))) {
				throw new AssertionError(howToGetIt);
			}
			if (EXPLAINED.add(howToGetIt)) {
				// Maven shows neither the reason for a skip nor System.err.
				new PrintStream(new FileOutputStream(FileDescriptor.err), true).println("SKIPPING: " + howToGetIt);
			}
			Assumptions.abort(howToGetIt);
		}
	}

	public static String java(String tool) {
		return Path.of(System.getProperty("java.home"), "bin", tool).toString();
	}

}
