package io.leaderelection.compatibility;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import io.leaderelection.harness.Child;
import io.leaderelection.harness.Dependencies;
import io.leaderelection.harness.Jdk;
import io.leaderelection.harness.Project;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The last release's recipes and their tests, unchanged, in a project that has moved to
 * this build's starter and test starter, and has taken the step of declaring fabric8.
 */
@Tag("slow")
class RecipesIT {

	/** One reads the page, and the other an internal class. */
	private static final Set<String> NO_USERS_TESTS = Set.of("RecipesPageTests.java", "DrainTimeoutTests.java");

	private static final Dependencies PROJECT = new Dependencies("3.5.16",
			List.of(Dependencies.STARTER, Dependencies.TEST_STARTER, "org.springframework.boot:spring-boot-starter-web",
					"org.springframework.boot:spring-boot-starter-test", "org.springframework:spring-jdbc",
					"org.springframework.batch:spring-batch-core", "org.springframework.kafka:spring-kafka",
					"org.springframework.kafka:spring-kafka-test", "org.postgresql:postgresql",
					"io.fabric8:kubernetes-client:7.9.0", "io.fabric8:kubernetes-httpclient-jdk:7.9.0",
					"io.fabric8:kubernetes-server-mock:7.9.0", "org.junit.platform:junit-platform-console"));

	@Test
	void theyCompileAndPassTheirTests() throws IOException {
		Project.require(Project.isOnPath("initdb", "postgres"),
				"The outbox recipe needs PostgreSQL: run cluster/install-postgres, and add .tools/bin to PATH.");
		Path tests = Build.of(Version.LAST).root().resolve("broker-tests/src/test");
		Path classes = Project.newDirectory("recipes");
		String classpath = Dependencies.classpath(classes, Dependencies.resolve(List.of(PROJECT)).get(PROJECT))
				+ File.pathSeparator + tests.resolve("resources");
		try (Stream<Path> sources = Files.list(tests.resolve("java/io/leaderelection/recipes"))) {
			Jdk.compile(sources.filter((source) -> !NO_USERS_TESTS.contains(source.getFileName().toString())),
					classpath, classes);
		}
		assertThat(Child.run(Project.java("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classpath,
				"org.junit.platform.console.ConsoleLauncher", "execute", "--disable-ansi-colors",
				"--select-package=io.leaderelection.recipes"))
			.containsPattern("\\[ +[1-9]\\d* tests successful")
			.containsPattern("\\[ +0 tests aborted");
	}

}
