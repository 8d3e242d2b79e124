package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.context.TaskBeans;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.mockito.BDDMockito.given;
import static org.mockito.Mockito.mock;

@ExtendWith(OutputCaptureExtension.class)
class RestartingTaskTests {

	private final MeterRegistry meters = new SimpleMeterRegistry();

	private final List<Term> runs = new CopyOnWriteArrayList<>();

	private ApplicationContextRunner runner(LeaderTask task) {
		return Contexts.off()
			.withConfiguration(AutoConfigurations.of(ObservationAutoConfiguration.class))
			.withBean(MeterRegistry.class, () -> this.meters)
			.withBean("relay", LeaderTask.class, () -> task);
	}

	private LeaderTask failing(int times) {
		return (term) -> {
			this.runs.add(term);
			if (this.runs.size() <= times) {
				throw new IOException("pretended");
			}
			new CountDownLatch(1).await();
		};
	}

	private long observed(String error) {
		return this.meters.get("leader.election.work")
			.tags("kind", "task", "name", "relay", "error", error)
			.timer()
			.count();
	}

	@Test
	void failuresKeepTheTermAndAreLoggedAndCounted(CapturedOutput output) {
		AtomicInteger otherRuns = new AtomicInteger();
		runner(LeaderTask.restarting(failing(3)))
			.withBean("other", LeaderTask.class, () -> (term) -> otherRuns.incrementAndGet())
			.run((context) -> {
				Contexts.await().until(() -> this.runs.size() == 4);
				assertThat(this.runs).containsOnly(context.getBean(Leadership.class).currentTerm().orElseThrow());
				context.getBean(TestLeadership.class).revoke();
				assertThat(otherRuns).hasValue(1);
				assertThat(this.meters.get("leader.election.work.restarts").tag("name", "relay").counter().count())
					.isEqualTo(3);
				assertThat(observed("IOException")).isEqualTo(3);
				assertThat(observed("none")).isEqualTo(1);
			});
		assertThat(output).containsSubsequence("relay failed; it restarts in 100 ms", "in 200 ms", "in 400 ms");
	}

	@Test
	void aPlainTaskIsObservedAndStillStepsDown() {
		runner(failing(1)).run((context) -> {
			Contexts.await().until(() -> this.runs.size() == 2);
			assertThat(this.runs).doesNotHaveDuplicates();
			assertThat(observed("IOException")).isEqualTo(1);
		});
	}

	@Test
	void aHandoverDoesNotWaitForTheBackOff(CapturedOutput output) {
		runner(LeaderTask.restarting(failing(1)))
			.withPropertyValues("leader-election.retry-period=10m", "leader-election.renew-deadline=50m",
					"leader-election.lease-duration=60m")
			.run((context) -> {
				Contexts.await().until(() -> output.getAll().contains("it restarts in"));
				context.getBean(TestLeadership.class).revoke();
				assertThat(this.runs).hasSize(1);
			});
	}

	@Test
	void anErrorStepsDown() {
		runner(LeaderTask.restarting((term) -> {
			this.runs.add(term);
			throw new LinkageError("pretended");
		})).run((context) -> Contexts.await().until(() -> this.runs.size() >= 2));
		assertThat(this.runs).doesNotHaveDuplicates();
	}

	@Test
	void aBeanThatAnotherRestartsRunsOnce() {
		LeaderTask worker = failing(0);
		runner(LeaderTask.restarting(LeaderTask.restarting(worker))).withBean("worker", LeaderTask.class, () -> worker)
			.run((context) -> assertThat(TaskBeans.in(context).keySet()).containsExactly("relay"));
	}

	@Test
	void calledDirectlyItRestartsUntilTheTaskReturns() throws Exception {
		Term term = mock();
		given(term.shouldContinue()).willReturn(true);
		LeaderTask.restarting((given) -> {
			this.runs.add(given);
			if (this.runs.size() < 3) {
				throw new IOException("pretended");
			}
		}).run(term);
		assertThat(this.runs).containsExactly(term, term, term);
	}

	@Test
	void calledDirectlyItEndsWithTheTermOrAnInterrupt() {
		Term term = mock();
		assertThatExceptionOfType(IOException.class).isThrownBy(() -> LeaderTask.restarting(failing(1)).run(term));
		given(term.shouldContinue()).willReturn(true);
		Thread.currentThread().interrupt();
		assertThatExceptionOfType(InterruptedException.class)
			.isThrownBy(() -> LeaderTask.restarting(failing(0)).run(term));
		assertThat(this.runs).hasSize(2);
	}

}
