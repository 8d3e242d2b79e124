package io.leaderelection.process;

import java.time.Duration;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.recorder.Quitter;
import io.leaderelection.recorder.RecordedJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

/**
 * Work that does not stop when it is asked to. The arena fails each test in which two
 * replicas' work overlaps.
 */
class StubbornWorkIT extends ArenaSuite {

	private static Application sampleWith(Class<?> source, String... arguments) {
		return Application.sample().withSource(source).with(arguments);
	}

	private Replica leaderAtWork(Application application) {
		this.arena.startAll(2, application);
		Replica leader = this.arena.leader();
		leader.awaitOutput("The job has begun");
		return leader;
	}

	@Test
	void theLeaseIsRenewedForAsLongAsSpringWaitsForAJob() {
		Replica leader = leaderAtWork(
				sampleWith(RecordedJob.class, "--recorder.job=deaf", "--leader-election.drain-timeout=500ms",
						"--spring.lifecycle.timeout-per-shutdown-phase=8s")
					.with(Arena.QUICK));
		leader.terminate();
		this.arena.ledger.awaitReign(2);
		assertThat(leader.isAlive()).isFalse();
		Ledger.Reign drained = this.arena.ledger.awaitRevoked(1);
		assertThat(Duration.ofNanos(drained.lastWork() - drained.revokedAt())).as("the job's time after SIGTERM")
			.isGreaterThan(Arena.QUICK_LEASE.plusSeconds(5));
		assertThat(leader.output()).contains("did not stop within the drain timeout", "RecordedJob.run");
	}

	@Test
	void aLeaderThatIsCutOffHaltsBeforeItsSuccessorStartsAndNamesTheJob() {
		Replica leader = leaderAtWork(
				sampleWith(RecordedJob.class, "--recorder.job=deaf", "--leader-election.lease-duration=9",
						"--leader-election.renew-deadline=4", "--leader-election.retry-period=1"));
		leader.proxy().set(FaultProxy.Mode.DROP);
		this.arena.others(leader).get(0).awaitOutput("The job has begun");
		assertThat(leader.awaitExit()).isOne();
		assertThat(leader.output().lines()).filteredOn((line) -> line.contains("Halting"))
			.singleElement(STRING)
			.contains("RecordedJob.run");
	}

	@Test
	void aJobThatObeysItsInterruptIsSucceededWithoutExpiry() {
		// Spring would interrupt the job too, once its own wait was over.
		Replica leader = leaderAtWork(sampleWith(RecordedJob.class, "--recorder.job=obedient",
				"--leader-election.drain-timeout=1s", "--leader-election.lease-duration=900",
				"--leader-election.renew-deadline=600", "--spring.lifecycle.timeout-per-shutdown-phase=1h"));
		leader.terminate();
		this.arena.ledger.awaitReign(2);
		assertThat(leader.awaitExit()).isEqualTo(143);
	}

	@ParameterizedTest
	@ValueSource(strings = { "task", "listener", "job" })
	void workThatCallsSystemExitLetsTheRestDrainAndTheLeaseIsReleased(String quitter) {
		// With an hour to drain, the test ends in time only if nobody waits for the
		// quitter.
		Replica replica = this.arena.start(sampleWith(Quitter.class, "--recorder.quitter=" + quitter,
				"--leader-election.drain-timeout=1h", "--spring.lifecycle.timeout-per-shutdown-phase=1s"));
		Waits.await("the exit").until(() -> !replica.isAlive());
		assertThat(replica.awaitExit()).isEqualTo(7);
		assertThat(this.arena.ledger.awaitRevoked(1).reason()).isEqualTo("SHUTDOWN");
		assertThat(this.arena.lease().get().getSpec().getLeaseDurationSeconds()).isOne();
	}

}
