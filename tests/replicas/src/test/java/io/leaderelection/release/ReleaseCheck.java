package io.leaderelection.release;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;

import io.leaderelection.apps.consumer.ConsumerApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Stages two releases, and uses one from Maven and from Gradle. It is too slow for every
 * build, so its name keeps it out: see {@code docs/contributing.md}.
 */
class ReleaseCheck extends ArenaSuite {

	private static final String VERSION = "0.4.0";

	private static final String PREFIX = "leader-election-spring-boot-";

	private static Path staged;

	@BeforeAll
	static void stageOnce() throws IOException {
		Project.require(Project.isOnPath("helm", "gradle"), "This needs helm and gradle on PATH.");
		staged = stage();
	}

	private static Path stage() throws IOException {
		Path sources = Project.newDirectory("release");
		Child.run("git", "-C", Project.ROOT.toString(), "checkout-index", "--all", "--prefix=" + sources + "/");
		Child.run(sources.resolve("release").toString());
		return sources.resolve("target/release");
	}

	private static List<String> files(Path root, String suffix) throws IOException {
		try (Stream<Path> files = Files.walk(root)) {
			return files.map((file) -> root.relativize(file).toString())
				.filter((name) -> name.endsWith(suffix))
				.toList();
		}
	}

	private static Path artifact(String module, String suffix) {
		return staged
			.resolve("maven/io/leaderelection/%1$s/%2$s/%1$s-%2$s%3$s".formatted(PREFIX + module, VERSION, suffix));
	}

	@Test
	void itHasOnlyWhatUsersNeed() throws IOException {
		List<String> modules = List.of("autoconfigure", "starter", "starter-test");
		assertThat(files(staged, ".jar").stream().map(staged::resolve))
			.containsExactlyInAnyOrderElementsOf(modules.stream()
				.flatMap((module) -> Stream.of(".jar", "-sources.jar", "-javadoc.jar")
					.map((suffix) -> artifact(module, suffix)))
				.toList());
		assertThat(files(staged, ".pom")).hasSize(3)
			.allSatisfy((pom) -> assertThat(staged.resolve(pom)).content()
				.contains("<licenses>", "<name>")
				.doesNotContain("<parent>", "<dependencyManagement>", "<profiles>", "<scope>test", "${"));
		assertThat(files(staged, ".tgz")).containsExactlyInAnyOrder("charts/leader-elected-app-" + VERSION + ".tgz",
				"charts/leader-election-" + VERSION + ".tgz");
		assertThat(ModuleFinder.of(modules.stream().map((module) -> artifact(module, ".jar")).toArray(Path[]::new))
			.findAll()).extracting((module) -> module.descriptor().name())
			.containsExactlyInAnyOrder("io.leaderelection", "io.leaderelection.starter", "io.leaderelection.test");
		try (JarFile javadoc = new JarFile(artifact("autoconfigure", "-javadoc.jar").toFile())) {
			assertThat(javadoc.stream()
				.map((entry) -> entry.getName().replaceFirst("^io\\.leaderelection/", ""))
				.filter((name) -> name.matches("io/.*\\.html")))
				.contains("io/leaderelection/Leadership.html", "io/leaderelection/Shards.html")
				.allMatch((name) -> name.matches("io/leaderelection/(class-use/)?[^/]+") && !name.contains("Factory"));
		}
	}

	@Test
	void aSecondBuildGivesIdenticalJars() throws IOException {
		Path again = stage();
		assertThat(files(staged, ".jar")).isNotEmpty()
			.allSatisfy((jar) -> assertThat(again.resolve(jar)).hasSameBinaryContentAs(staged.resolve(jar)));
	}

	@ParameterizedTest
	@ValueSource(strings = { "maven", "gradle" })
	void anApplicationResolvesTheStarterAndElects(String tool) throws IOException {
		Path project = Project.newDirectory(tool);
		String folder = ConsumerApplication.class.getPackageName().replace('.', '/');
		FileSystemUtils.copyRecursively(Project.ROOT.resolve("tests/replicas/src/test/java/" + folder),
				project.resolve("src/main/java/" + folder));
		FileSystemUtils.copyRecursively(Project.TARGET.resolve("test-classes/release"), project);
		String repository = "-Dstaged=" + staged.resolve("maven").toUri();
		if (tool.equals("maven")) {
			Child.run("mvn", "-B", "-q", "-f", project.toString(), repository,
					"-Dmaven.repo.local=" + project.resolve("repository"), "compile", "dependency:build-classpath",
					"-Dmdep.outputFile=classpath.txt");
		}
		else {
			Child.run("gradle", "--no-daemon", "-q", "-p", project.toString(), repository, "classpath");
		}
		String classpath = String.join(File.pathSeparator, project.resolve("target/classes").toString(),
				Application.recorderClasses().toString(), Files.readString(project.resolve("classpath.txt")));
		assertThat(Files.readString(project.resolve("classpath.txt"))).doesNotContain("fabric8", "jackson-databind-2",
				"jackson-dataformat-yaml");
		this.arena.startAll(2, new Application(classpath, ConsumerApplication.class.getName(), List.of(),
				List.of(Application.RECORDERS)));
		Replica leader = this.arena.leader();
		Replica follower = this.arena.others(leader).get(0);
		leader.awaitOutput("The job ran");
		assertThat(follower.output()).contains("(v4.2.0)").doesNotContain("The job ran");
		leader.terminate();
		follower.awaitOutput("The job ran");
	}

}
