package io.leaderelection.autoconfigure;

import java.util.concurrent.CompletableFuture;

import io.leaderelection.LeaderOnly;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.election.scope.WorkMonitor.Incident;
import io.leaderelection.election.scope.WorkMonitor.Kind;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

import org.springframework.boot.actuate.autoconfigure.observation.ObservationAutoConfiguration;
import org.springframework.boot.actuate.autoconfigure.scheduling.ScheduledTasksObservabilityAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class WorkMonitorTests {

	private final MeterRegistry meters = new SimpleMeterRegistry();

	private final ApplicationContextRunner runner = Contexts.off()
		.withConfiguration(AutoConfigurations.of(ObservationAutoConfiguration.class,
				ScheduledTasksObservabilityAutoConfiguration.class))
		.withBean(MeterRegistry.class, () -> this.meters)
		.withBean(Work.class);

	@Test
	void runsFailuresAndSkipsAreToldApart() {
		this.runner.run((context) -> {
			ObservationRegistry observations = context.getBean(ObservationRegistry.class);
			Work work = context.getBean(Work.class);
			work.run(() -> assertThat(observations.getCurrentObservation().getContext().getContextualName())
				.isEqualTo("WorkMonitorTests.Work.run"));
			assertThatIllegalStateException().isThrownBy(() -> work.run(() -> {
				throw new IllegalStateException();
			}));
			assertThat(observations.getCurrentObservation()).isNull();
			context.getBean(TestLeadership.class).revoke();
			work.run(null);
			String lease = context.getBean(Election.class).settings().lease();
			String[] tags = { "lease", lease, "kind", "call", "name", "WorkMonitorTests.Work.run" };
			assertThat(runs("none", tags)).isEqualTo(1);
			assertThat(runs("IllegalStateException", tags)).isEqualTo(1);
			assertThat(this.meters.get("leader.election.work.skips").tags(tags).counter().count()).isEqualTo(1);
		});
	}

	@Test
	void aRunLastsUntilItsFutureOrSubscriptionEnds() {
		this.runner.run((context) -> {
			CompletableFuture<String> own = new CompletableFuture<>();
			context.getBean(Work.class).future(own);
			context.getBean(Work.class).mono(own).onErrorComplete().subscribe();
			assertThat(context.getBean(ObservationRegistry.class).getCurrentObservation()).isNull();
			assertThat(this.meters.find("leader.election.work").timers()).isEmpty();
			own.completeExceptionally(new IllegalStateException());
			assertThat(runs("IllegalStateException", "name", "WorkMonitorTests.Work.future")).isEqualTo(1);
			assertThat(runs("IllegalStateException", "name", "WorkMonitorTests.Work.mono")).isEqualTo(1);
		});
	}

	private long runs(String error, String... tags) {
		return this.meters.get("leader.election.work").tags(tags).tag("error", error).timer().count();
	}

	@Test
	void restartsAndCatchUpsAreCountedByName() {
		this.runner.run((context) -> {
			context.getBean(WorkMonitor.class).count(Incident.RESTART, Kind.TASK, "relay");
			context.getBean(WorkMonitor.class).count(Incident.CATCH_UP, Kind.SCHEDULED, "nightly");
			assertThat(this.meters.get("leader.election.work.restarts")
				.tags("kind", "task", "name", "relay")
				.counter()
				.count()).isEqualTo(1);
			assertThat(this.meters.get("leader.election.work.catchups")
				.tags("kind", "scheduled", "name", "nightly")
				.counter()
				.count()).isEqualTo(1);
		});
	}

	@Test
	void springsOwnMeterSaysThatAScheduledRunWasSkipped() {
		this.runner.withBean(Jobs.class).run((context) -> {
			Contexts.await().until(() -> executions("guarded", "SUCCESS") > 0);
			context.getBean(TestLeadership.class).revoke();
			long skipped = executions("guarded", "SKIPPED");
			Contexts.await().until(() -> executions("guarded", "SKIPPED") > skipped);
			long succeeded = executions("guarded", "SUCCESS");
			long called = executions("run", "SUCCESS");
			Contexts.await().until(() -> executions("run", "SUCCESS") > called + 3);
			assertThat(executions("guarded", "SUCCESS")).isEqualTo(succeeded);
			assertThat(executions("run", "SKIPPED")).isZero();
		});
	}

	private long executions(String method, String outcome) {
		Timer timer = this.meters.find("tasks.scheduled.execution")
			.tags("code.function", method, "outcome", outcome)
			.timer();
		return (timer != null) ? timer.count() : 0;
	}

	@Test
	void withoutMicrometerTheMonitorDoesNothing() {
		Contexts.off()
			.withClassLoader(new FilteredClassLoader("io.micrometer.core"))
			.run((context) -> assertThat(context.getBean(WorkMonitor.class)).isSameAs(WorkMonitor.NONE));
	}

	static class Work {

		@LeaderOnly
		void run(Runnable body) {
			body.run();
		}

		@LeaderOnly
		CompletableFuture<String> future(CompletableFuture<String> own) {
			return own;
		}

		@LeaderOnly
		Mono<String> mono(CompletableFuture<String> own) {
			return Mono.fromFuture(own);
		}

	}

	@EnableScheduling
	static class Jobs {

		private final Work work;

		Jobs(Work work) {
			this.work = work;
		}

		@LeaderOnly
		@Scheduled(fixedDelay = 5)
		void guarded() {
		}

		@Scheduled(fixedDelay = 5)
		void run() {
			this.work.run(Thread::onSpinWait);
		}

	}

}
