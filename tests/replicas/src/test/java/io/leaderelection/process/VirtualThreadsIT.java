package io.leaderelection.process;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardEvents;
import io.leaderelection.shardrecorder.TroubledTasks;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class VirtualThreadsIT extends ArenaSuite {

	private static final int KEYS = 10_000;

	private static final int SHARDS = 16;

	/** Each shard has a task too, and there is one more key. */
	private static final int TASKS = KEYS + SHARDS + 1;

	@Test
	void tenThousandKeyedTasksTakeFewThreadsAndMoveWithoutALoss() {
		this.arena.allowShards();
		Replica first = start();
		awaitAllTasks();
		assertThat(first.get("/actuator/metrics/jvm.threads.peak").at("/measurements/0/value").asInt(-1)).isBetween(1,
				200);

		Replica second = start();
		this.arena.awaitEven(SHARDS);
		awaitAllTasks();
		first.terminate();
		assertThat(first.awaitExit()).isEqualTo(143);
		awaitAllTasks();
		assertThat(first.output() + second.output()).doesNotContain("(LOST)", "ERROR");
	}

	private Replica start() {
		Path java25 = Path.of(System.getenv().getOrDefault("JAVA_25_HOME", "unset"), "bin", "java");
		Project.require(Files.isExecutable(java25), "This needs a second JDK. Set JAVA_25_HOME.");
		String name = this.arena.nextName();
		ProcessBuilder process = Application.sample()
			.withSource(RecordedShardEvents.class, TroubledTasks.class)
			.with("--spring.threads.virtual.enabled=true", "--leader-election.shards=" + SHARDS,
					"--recorder.keys=" + KEYS, "--recorder.trouble=" + Project.newDirectory("no-trouble"))
			.process(this.arena.environment(name, null));
		// The class archive is this JDK's.
		process.command(Stream
			.concat(Stream.of(java25.toString()),
					process.command().stream().skip(1).filter((argument) -> !argument.contains("SharedArchiveFile")))
			.toList());
		return this.arena.start(name, process, null);
	}

	private void awaitAllTasks() {
		Waits.await("every task")
			.pollInterval(Duration.ofMillis(500))
			.until(() -> this.arena.running()
				.stream()
				.mapToInt((replica) -> replica.get("/actuator/leaderelection").at("/work/tasks/count").asInt())
				.sum() >= TASKS);
	}

}
