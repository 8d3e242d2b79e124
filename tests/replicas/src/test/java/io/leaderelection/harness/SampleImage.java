package io.leaderelection.harness;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.ObjectMapper;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An image of this build's sample, with the recorders and a class archive, so that pods
 * start cheaply.
 */
final class SampleImage {

	private static final List<String> JAVA_OPTIONS = List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

	private static final String MAIN = "io.leaderelection.sample.SampleApplication";

	private SampleImage() {
	}

	static Path build(Node node, String name) {
		Path work = Project.newDirectory("image");
		Path app = work.resolve("app");
		Child.run(Project.java("java"), "-Djarmode=tools", "-jar",
				Project.ROOT.resolve("sample-app/target/sample-app.jar").toString(), "extract", "--destination",
				app.toString());
		archiveClasses(node, app);
		Waits.run(() -> FileSystemUtils.copyRecursively(Application.recorderClasses(), app.resolve("recorder")));
		List<String> entrypoint = java(List.of("java"), "-XX:SharedArchiveFile=classes.jsa", "-cp",
				"sample-app.jar:recorder", MAIN);
		Path image = work.resolve("image.tar");
		Child.run(Node.script("image"), image.toString(), name, "java", app.toString(),
				Waits.get(() -> new ObjectMapper().writeValueAsString(entrypoint)));
		Waits.run(() -> FileSystemUtils.deleteRecursively(app));
		return image;
	}

	/** Lets the sample lead once, so that the archive has its clients' classes too. */
	private static void archiveClasses(Node node, Path app) {
		// Relative paths stay valid in the image.
		List<String> command = java(
				List.of("env", "-i", "-C", app.toString(), "KUBECONFIG=" + node.kubeconfig(), Project.java("java")),
				"-XX:ArchiveClassesAtExit=classes.jsa", "-Dkubernetes.namespace=default", "-cp", "sample-app.jar", MAIN,
				"--leader-election.enabled=true", "--leader-election.on-lost=rejoin", "--sample.secret-name=rehearsal",
				"--server.port=8080", "--management.server.port=8081");
		try (Child sample = new Child(node.inside(command.toArray(String[]::new)))) {
			Waits.await("the sample's first work")
				.atMost(Duration.ofMinutes(5))
				.untilAsserted(() -> assertThat(sample.output()).contains("Rotated the credential"));
			node.run("curl", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/leader",
					"http://127.0.0.1:8081/actuator/health/liveness");
			sample.descendants()
				.filter((process) -> process.info().command().orElse("").endsWith("/java"))
				.forEach(ProcessHandle::destroy);
			sample.awaitExit();
			assertThat(app.resolve("classes.jsa")).as(sample::output).exists();
		}
	}

	private static List<String> java(List<String> launcher, String... arguments) {
		return Stream.of(launcher, JAVA_OPTIONS, List.of(arguments)).flatMap(List::stream).toList();
	}

}
