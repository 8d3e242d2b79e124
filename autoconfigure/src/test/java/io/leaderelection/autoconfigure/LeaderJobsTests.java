package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

import io.leaderelection.JobFailedEvent;
import io.leaderelection.JobGivenUpEvent;
import io.leaderelection.JobStatus;
import io.leaderelection.JobStatus.State;
import io.leaderelection.LeaderJobs;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.jobs.ScheduleEndpoint;
import io.leaderelection.jobs.ScheduleMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.core.task.TaskDecorator;

import static io.leaderelection.autoconfigure.Contexts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

/**
 * Jobs that fail, and jobs that get orders.
 */
@ExtendWith(OutputCaptureExtension.class)
class LeaderJobsTests {

	private static final String NOTES = "leaderelection.io/notes";

	/** Not due in the life of this code. */
	private static final String RARELY = "cron=0 0 0 29 2 SAT";

	private final Report report = new Report();

	@Test
	void retriesAreCountedAcrossTermsAndShownOnAFollower() {
		this.report.body = (term) -> {
			throw new IOException("down");
		};
		off("delay=1d", "retries=2", "retry-delay=1h").run((context) -> {
			for (int i = 1; i <= 2; i++) {
				int attempts = i;
				awaitStatus(context, (job) -> job.state() == State.RETRYING && job.attempts() == attempts);
				election(context).revoke();
				assertThat(status(context).lastError()).isEqualTo("java.io.IOException: down");
				assertThat(status(context).nextRun()).isEqualTo(status(context).lastErrorAt().plusSeconds(3600));
				jobs(context).runNow("report").join();
				election(context).grant();
			}
			await().until(() -> this.report.failures.size() == 3);
			assertThat(this.report.dues).hasSize(3).containsOnly(this.report.dues.get(0));
			assertThat(this.report.failures).extracting(JobFailedEvent::attempt, (event) -> event.retryAt() != null)
				.containsExactly(tuple(1, true), tuple(2, true), tuple(3, false));
			assertThat(awaitStatus(context, (job) -> job.state() == State.WAITING).attempts()).isEqualTo(3);
		});
	}

	@Test
	void aRunThatTimesOutIsInterruptedAndItsRetryWaitsForItsEnd() {
		CountDownLatch interrupted = new CountDownLatch(1);
		AtomicBoolean deaf = new AtomicBoolean(true);
		this.report.body = (term) -> {
			assertThat(Thread.currentThread().isInterrupted()).isFalse();
			workWhile(() -> !Thread.currentThread().isInterrupted());
			assertThat(term.shouldContinue()).isFalse();
			interrupted.countDown();
			workWhile(deaf::get);
		};
		off("delay=1d", "timeout=200ms", "retries=1", "retry-delay=1ms").run((context) -> {
			await().until(() -> interrupted.getCount() == 0);
			awaitRenewals(context);
			assertThat(this.report.dues).hasSize(1);
			deaf.set(false);
			await().until(() -> this.report.failures.size() == 2);
			assertThat(this.report.failures)
				.allSatisfy((event) -> assertThat(event.cause()).isInstanceOf(TimeoutException.class).hasNoCause());
			assertThat(status(context).lastSuccess()).isNull();
		});
	}

	@Test
	void handoversNeverEndARunButThreeLossesDo(CapturedOutput output) {
		this.report.body = (term) -> workWhile(term::shouldContinue);
		MeterRegistry meters = new SimpleMeterRegistry();
		off("delay=1d", "retry-delay=1ms").run((context) -> {
			context.getBean(ScheduleMetrics.class).bindTo(meters);
			for (int i = 1; i <= 7; i++) {
				awaitRuns(i);
				assertThat(gauge(meters, "given.up.age")).isNaN();
				if (i <= 4) {
					election(context).revoke();
				}
				else {
					election(context).lose();
				}
				election(context).grant();
			}
			await().until(() -> !this.report.givenUp.isEmpty());
			Instant due = this.report.dues.get(0);
			assertThat(this.report.givenUp).containsExactly(new JobGivenUpEvent("report", null, due));
			assertThat(awaitStatus(context, (job) -> job.lastRun() != null).nextRun())
				.isAfter(due.plus(Duration.ofDays(1)));
			assertThat(this.report.dues).hasSize(7).containsOnly(due);
			assertThat(gauge(meters, "given.up.age")).isNotNegative();
			assertThat(output).contains("Job report gives up the run that was due at " + due);
		});
	}

	@Test
	void theFirstAttemptInATermAndAnOrderedOneAreStoredBeforeTheyStart() {
		List<String> stored = new CopyOnWriteArrayList<>();
		try (StubApiServer server = new StubApiServer()) {
			this.report.body = (term) -> stored.add(server.annotation(NOTES));
			with(Contexts.on(server), "delay=1d").run((context) -> {
				awaitStatus(context, (job) -> job.lastSuccess() != null);
				jobs(context).runNow("report").join();
				await().until(() -> stored.size() == 2);
				assertThat(stored).allMatch((notes) -> notes.contains("running=true"));
				assertThat(stored.get(1)).contains(server.annotation("run.leaderelection.io/report"), "run/report");
			});
		}
	}

	@Test
	void ordersWaitWhileARenewalIsLate() {
		try (StubApiServer server = new StubApiServer()) {
			server.setHolder("silent", 3600);
			with(Contexts.on(server), RARELY, "leader-election.lease-duration=15", "leader-election.renew-deadline=8")
				.run((context) -> {
					Election election = context.getBean(Election.class);
					await().until(() -> election.renewalAge().orElse(Duration.ZERO).toMillis() > 2200);
					CompletableFuture<Void> paused = jobs(context).pause("report");
					int requests = server.requests().size();
					await().until(() -> server.requests().size() > requests + 3);
					assertThat(server.annotation("pause.leaderelection.io/report")).isEmpty();
					server.setHolder("lively", 3600);
					paused.join();
					assertThat(server.annotation("pause.leaderelection.io/report")).isEqualTo("true");
					assertThat(server.holder()).isEqualTo("lively");

					server.answerAll(403);
					assertThat(jobs(context).resume("report")).failsWithin(Duration.ofSeconds(30))
						.withThrowableThat()
						.withMessageContaining("403");
				});
		}
	}

	@Test
	void anOrderGivenOnAFollowerIsCarriedOutOnce() {
		off(RARELY).run((context) -> {
			election(context).revoke();
			jobs(context).runNow("report").join();
			election(context).grant();
			awaitStatus(context, (job) -> job.lastSuccess() != null);
			election(context).lose();
			election(context).grant();
			context.stop();
			context.start();
			awaitRenewals(context);
			assertThat(this.report.dues).hasSize(1);
		});
	}

	@Test
	void ordersDuringARunBecomeOneRunAfterIt() {
		CountDownLatch ordered = new CountDownLatch(1);
		this.report.body = (term) -> ordered.await();
		off("delay=1d").run((context) -> {
			awaitRuns(1);
			jobs(context).runNow("report").join();
			jobs(context).runNow("report").join();
			assertThat(status(context).state()).isEqualTo(State.RUNNING);
			assertThat(this.report.dues).hasSize(1);
			ordered.countDown();
			awaitRuns(2);
			awaitRenewals(context);
			assertThat(this.report.dues).hasSize(2).doesNotHaveDuplicates();
		});
	}

	@Test
	void aPauseOutlivesTheElectionAndItsTimesAreNotMadeUp() {
		MeterRegistry meters = new SimpleMeterRegistry();
		off("cron=* * * * * *").run((context) -> {
			context.getBean(ScheduleMetrics.class).bindTo(meters);
			jobs(context).pause("report").join();
			await().until(() -> context.getBean(Election.class).notes().toString().contains("held=true"));
			int runs = this.report.dues.size();
			context.stop();
			context.start();
			await().until(() -> Instant.now().isAfter(status(context).nextRun().plusMillis(100)));
			assertThat(status(context).state()).isEqualTo(State.PAUSED);
			assertThat(gauge(meters, "overdue")).isZero();
			assertThat(this.report.dues).hasSize(runs);
			Instant resumed = Instant.now();
			jobs(context).resume("report").join();
			awaitRuns(runs + 1);
			assertThat(this.report.dues.get(runs)).isAfter(resumed);
		});
	}

	@Test
	void timesThatPassWhileAJobIsOffAreNotMadeUp() {
		try (StubApiServer server = new StubApiServer()) {
			ApplicationContextRunner on = with(Contexts.on(server), "cron=* * * * * *");
			on.run((context) -> awaitStatus(context, (job) -> job.lastSuccess() != null));
			Instant stopped = Instant.now();
			on.withPropertyValues("cron=-").run((context) -> {
				await().until(() -> server.annotation(NOTES).contains("held=true"));
				await().until(() -> Instant.now().isAfter(stopped.plusSeconds(1)));
			});
			int runs = this.report.dues.size();
			Instant restored = Instant.now();
			on.run((context) -> await().until(() -> this.report.dues.size() > runs + 1));
			// A run that the first shutdown cut short would still be owed.
			assertThat(this.report.dues).noneMatch((due) -> due.isAfter(stopped) && due.isBefore(restored));
		}
	}

	@Test
	void theEndpointShowsJobsAndRefusesWhatItDoesNotKnowByName() {
		this.report.body = (term) -> {
			throw new IllegalStateException("password=secret");
		};
		with(Contexts.off(), "delay=1d", "management.endpoints.web.exposure.include=*").run((context) -> {
			JobStatus job = awaitStatus(context, (each) -> each.lastError() != null);
			ScheduleEndpoint endpoint = context.getBean(ScheduleEndpoint.class);
			endpoint.order("report", "pause", null, null);
			assertThat(endpoint.jobs()).isEqualTo(Map.of("jobs", Map.of("report",
					Map.of("state", "PAUSED", "paused", true, "lastRun", this.report.dues.get(0).toString(), "nextRun",
							job.nextRun().toString(), "attempts", 1, "lastError", "java.lang.IllegalStateException",
							"lastErrorAt", job.lastErrorAt().toString(), "orderName", "report"))));
			await().until(() -> context.getBean(Election.class).notes().toString().contains("IllegalStateException"));
			assertThat(context.getBean(Election.class).notes().toString()).doesNotContain("secret");
			assertThatExceptionOfType(InvalidEndpointRequestException.class)
				.isThrownBy(() -> endpoint.order("report", "stop", null, null))
				.withMessageContaining("no action 'stop'");
			assertThatExceptionOfType(InvalidEndpointRequestException.class)
				.isThrownBy(() -> endpoint.order("reprot", "run", null, null))
				.withMessageContaining("no job 'reprot'");
			assertThatIllegalArgumentException().isThrownBy(() -> jobs(context).resume("reprot"));
		});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aDecoratorWrapsEachRunButCannotHideThatItFailedOrNeverRan(boolean runsIt) {
		ThreadLocal<String> user = new ThreadLocal<>();
		this.report.body = (term) -> {
			throw new IOException("as " + user.get());
		};
		List<Throwable> seen = new CopyOnWriteArrayList<>();
		off("delay=1d").withBean(TaskDecorator.class, () -> (task) -> () -> {
			user.set("system");
			try {
				if (runsIt) {
					task.run();
				}
			}
			catch (RuntimeException ex) {
				seen.add(ex);
			}
		}).run((context) -> {
			assertThat(awaitStatus(context, (job) -> job.lastRun() != null).lastError())
				.contains(runsIt ? "IOException: as system" : "did not run the job");
			assertThat(seen).hasSize(runsIt ? 1 : 0);
		});
	}

	@Test
	void theSchedulesOfOneMethodTakeTurns() {
		Contexts.off().withBean("twice", Twice.class).run((context) -> {
			await().until(() -> jobs(context).status().stream().filter((job) -> job.lastRun() != null).count() == 2);
			awaitRenewals(context);
			assertThat(jobs(context).status()).extracting(JobStatus::lastError).containsExactly(null, null);
		});
	}

	private ApplicationContextRunner off(String... properties) {
		return with(Contexts.off().withPropertyValues("leader-election.store-error-messages=true"), properties);
	}

	private ApplicationContextRunner with(ApplicationContextRunner runner, String... properties) {
		return runner.withPropertyValues(properties).withBean("report", Report.class, () -> this.report);
	}

	private void awaitRuns(int count) {
		await().until(() -> this.report.dues.size() >= count);
	}

	private static void awaitRenewals(ApplicationContext context) {
		Election election = context.getBean(Election.class);
		long version = election.lease().version();
		await().until(() -> election.lease().version() >= version + 4);
	}

	private static JobStatus awaitStatus(ApplicationContext context, Predicate<JobStatus> wanted) {
		return await().until(() -> status(context), wanted);
	}

	private static JobStatus status(ApplicationContext context) {
		return jobs(context).status().get(0);
	}

	private static double gauge(MeterRegistry meters, String name) {
		return meters.get("leader.election.schedule." + name).timeGauge().value();
	}

	private static LeaderJobs jobs(ApplicationContext context) {
		return context.getBean(LeaderJobs.class);
	}

	private static TestLeadership election(ApplicationContext context) {
		return context.getBean(TestLeadership.class);
	}

	private static void workWhile(BooleanSupplier condition) {
		while (condition.getAsBoolean()) {
			LockSupport.parkNanos(1_000_000);
		}
	}

	static class Report {

		final List<Instant> dues = new CopyOnWriteArrayList<>();

		final List<JobFailedEvent> failures = new CopyOnWriteArrayList<>();

		final List<JobGivenUpEvent> givenUp = new CopyOnWriteArrayList<>();

		volatile LeaderScheduledTests.Body body = (term) -> {
		};

		@LeaderScheduled(name = "report", cron = "${cron:}", fixedDelay = "${delay:}", retries = "${retries:}",
				retryDelay = "${retry-delay:}", timeout = "${timeout:}")
		void run(Term term, Instant due) throws Exception {
			this.dues.add(due);
			this.body.run(term);
		}

		@EventListener
		void failed(JobFailedEvent event) {
			this.failures.add(event);
			throw new IllegalStateException("A listener that throws must not stop the job");
		}

		@EventListener
		void givenUp(JobGivenUpEvent event) {
			this.givenUp.add(event);
		}

	}

	static class Twice {

		private final AtomicInteger running = new AtomicInteger();

		@LeaderScheduled(fixedRate = "1")
		@LeaderScheduled(fixedDelay = "1")
		void run() throws InterruptedException {
			int others = this.running.getAndIncrement();
			Thread.sleep(5);
			this.running.decrementAndGet();
			assertThat(others).isZero();
		}

	}

}
