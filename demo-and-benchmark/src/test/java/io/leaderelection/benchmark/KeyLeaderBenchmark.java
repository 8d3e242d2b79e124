package io.leaderelection.benchmark;

import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.leaderelection.Shards;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.harness.Waits;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * {@code leadershipOf(key).isLeader()} for one key after another, on a replica that owns
 * 1,024 shards and is renewing. An owner's answer is the slow one, since it reads the
 * clock.
 */
@State(Scope.Benchmark)
@BenchmarkMode(org.openjdk.jmh.annotations.Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class KeyLeaderBenchmark {

	private static final int KEYS = 4096;

	private final String[] keys = IntStream.range(0, KEYS).mapToObj((key) -> "tenant-" + key).toArray(String[]::new);

	private ConfigurableApplicationContext context;

	private Shards shards;

	private int next;

	@Setup
	public void own() {
		this.context = new SpringApplicationBuilder(LeaderElectionAutoConfiguration.class).web(WebApplicationType.NONE)
			.run("--leader-election.enabled=false", "--leader-election.shards=1024", "--spring.main.banner-mode=off",
					"--logging.level.root=error");
		this.shards = this.context.getBean(Shards.class);
		Waits.await("all shards").until(() -> this.shards.owned().size() == 1024);
	}

	@TearDown
	public void stop() {
		this.context.close();
	}

	@org.openjdk.jmh.annotations.Benchmark
	public boolean keyIsLeader() {
		return this.shards.leadershipOf(this.keys[this.next++ & (KEYS - 1)]).isLeader();
	}

	@org.openjdk.jmh.annotations.Benchmark
	public long keyNanoTime() {
		return System.nanoTime();
	}

}
