package io.leaderelection.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;

import io.leaderelection.apps.busy.BusyApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.PodObjects;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("long")
class BusyApplicationIT extends ArenaSuite {

	/** Twice the renew deadline, for which a follower without a watch polls six times. */
	private static final Duration SPELL = Duration.ofSeconds(8);

	@Test
	void renewalsWatchesAndTheConfigMapLockNeedNothingOfTheApplication() {
		Path java25 = Path.of(System.getenv().getOrDefault("JAVA_25_HOME", "unset"), "bin", "java");
		Project.require(Files.isExecutable(java25), "This needs a second JDK. Set JAVA_25_HOME.");
		this.arena.allow("", "configmaps", "get", "list", "create", "update");
		this.arena.allow("", "pods", "get");

		Replica first = start("first", Project.java("java"), Runtime.version().feature());
		Replica second = start("second", java25.toString(), 25);
		assertThatItLeadsAndIsWatched(first, 1);

		first.terminate();
		first.awaitExit();
		this.arena.ledger.awaitReign(2);
		start("third", Project.java("java"), Runtime.version().feature());
		assertThatItLeadsAndIsWatched(second, 2);
	}

	private void assertThatItLeadsAndIsWatched(Replica leader, int term) {
		Instant from = Instant.now();
		assertThat(this.arena.ledger.awaitWorkAfter(SPELL).name()).isEqualTo(leader.name());
		assertThat(this.arena.ledger.reigns()).hasSize(term);
		assertThat(this.arena.server.requests(this.arena.namespace, from, from.plus(SPELL)))
			.filteredOn((request) -> request.at("/objectRef/resource").asText().equals("leases"))
			.isNotEmpty()
			.filteredOn((request) -> request.path("verb").asText().equals("list"))
			.hasSizeLessThan(3);
	}

	private Replica start(String name, String java, int version) {
		PodObjects.create(this.arena, name);
		PodObjects.setReady(this.arena, name, true);
		ProcessBuilder process = Application
			.outside(BusyApplication.class, "3.5.16", "spring-cloud,jdk-transport,starter")
			.withJvmOptions("-XX:ActiveProcessorCount=4")
			.with(Arena.QUICK)
			.with(Application.RECORDERS, "--leader-election.migrate-from-config-map=true")
			.process(this.arena.environment(name, null));
		process.command(Stream.concat(Stream.of(java), process.command().stream().skip(1)).toList());
		Replica replica = this.arena.start(name, process, null);
		replica.awaitOutput("Java " + version + " has 0 free pools");
		return replica;
	}

}
