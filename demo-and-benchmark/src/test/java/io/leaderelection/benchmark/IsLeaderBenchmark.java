package io.leaderelection.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

import io.leaderelection.Leadership;
import io.leaderelection.election.concurrent.JvmPlatform;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionLeadership;
import io.leaderelection.election.driver.ElectionSetup;
import io.leaderelection.election.driver.Shutdown;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.harness.Waits;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * {@code isLeader()} on a leader that is renewing, beside the clock read it cannot avoid.
 */
@State(Scope.Benchmark)
@BenchmarkMode(org.openjdk.jmh.annotations.Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class IsLeaderBenchmark {

	private Election election;

	private Leadership leadership;

	@Setup
	public void lead() {
		Timings timings = Timings.of(Duration.ofSeconds(15), Duration.ofSeconds(10), Duration.ofSeconds(2),
				Duration.ofSeconds(10));
		ElectionSettings settings = new ElectionSettings("me", "lease", "Memory", timings,
				ElectionSettings.AfterLoss.REJOIN, Set.of(), null);
		this.election = new Election(settings, new JvmPlatform());
		this.leadership = new ElectionLeadership(this.election);
		this.election.start(
				() -> new ElectionSetup(settings, new MemoryLeaseStore(), List.of(), (event) -> List.of(), List.of()));
		Waits.await("the term").until(this.leadership::isLeader);
	}

	@TearDown
	public void stop() {
		this.election.beginStop().ifPresent(Shutdown::awaitDrain);
	}

	@org.openjdk.jmh.annotations.Benchmark
	public boolean isLeader() {
		return this.leadership.isLeader();
	}

	@org.openjdk.jmh.annotations.Benchmark
	public long nanoTime() {
		return System.nanoTime();
	}

}
