package io.leaderelection.benchmark;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;

import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

import io.leaderelection.Leadership;
import io.leaderelection.election.ElectionSettings;
import io.leaderelection.election.Timings;
import io.leaderelection.harness.Waits;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.ElectionLeadership;
import io.leaderelection.runtime.ElectionSetup;
import io.leaderelection.runtime.JvmPlatform;
import io.leaderelection.runtime.MemoryLeaseStore;
import io.leaderelection.runtime.Shutdown;
import io.leaderelection.runtime.ThreadedStoreCalls;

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
				ElectionSettings.AfterLoss.REJOIN, Set.of());
		this.election = new Election(settings, new JvmPlatform());
		this.leadership = new ElectionLeadership(this.election);
		this.election.start(() -> new ElectionSetup(settings, new ThreadedStoreCalls(new MemoryLeaseStore()), List.of(),
				(event) -> List.of(), List.of()));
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
