package io.leaderelection.process;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

import io.leaderelection.apps.plain.PlainApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import org.junit.jupiter.api.Test;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the packaged jar with every feature's classes, and the lines that register them,
 * taken out.
 */
class ElectionAloneIT extends ArenaSuite {

	private static final String KEPT = "(election|autoconfigure|spi|shaded)";

	private static final String FEATURE_CLASS = "io\\.leaderelection\\.(?!" + KEPT + "\\.)[a-z]+\\.[\\w.]+";

	@Test
	void itElectsPublishesItsEventsAndPassesBothProbes() throws IOException {
		this.arena.startAll(2, withoutFeatures(Application.outside(PlainApplication.class, "4.2.0", "starter,mvc"))
			.with(Application.RECORDERS));
		Replica leader = this.arena.leader();
		Replica follower = this.arena.others(leader).get(0);
		leader.awaitProbes("200 200");
		follower.awaitProbes("200 200");
		leader.terminate();
		assertThat(this.arena.ledger.awaitRevoked(1).reason()).isEqualTo("SHUTDOWN");
		assertThat(this.arena.ledger.awaitReign(2).name()).isEqualTo(follower.name());
	}

	private static Application withoutFeatures(Application application) throws IOException {
		String whole = Stream.of(application.classpath().split(File.pathSeparator))
			.filter((entry) -> entry.contains("leader-election-spring-boot-autoconfigure"))
			.findFirst()
			.orElseThrow();
		Path cut = Files.copy(Path.of(whole), Project.newDirectory("alone").resolve("election.jar"));
		try (FileSystem jar = FileSystems.newFileSystem(cut);
				Stream<Path> packages = Files.list(jar.getPath("io/leaderelection"));
				Stream<Path> registers = Files.list(jar.getPath("META-INF/spring"))) {
			List<Path> features = packages
				.filter((each) -> Files.isDirectory(each) && !each.getFileName().toString().matches(KEPT))
				.toList();
			assertThat(features).extracting((each) -> each.getFileName().toString())
				.contains("guard", "jobs", "shards");
			for (Path feature : features) {
				FileSystemUtils.deleteRecursively(feature);
			}
			for (Path register : Stream.concat(registers, Stream.of(jar.getPath("META-INF/spring.factories")))
				.toList()) {
				Files.writeString(register,
						Files.readString(register).replaceAll(FEATURE_CLASS + ",?", "").replaceAll("(?m)^.*=$|,$", ""));
			}
		}
		return new Application(application.classpath().replace(whole, cut.toString()), application.mainClass(),
				application.jvmOptions(), application.arguments());
	}

}
