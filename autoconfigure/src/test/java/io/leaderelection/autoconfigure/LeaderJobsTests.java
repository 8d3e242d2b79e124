package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.jobs.ScheduleEndpoint;
import io.leaderelection.jobs.driver.OrderWriter;
import io.leaderelection.jobs.rules.RunOrder;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.Assert;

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
			context.getBean(ElectionMetrics.class).bindTo(meters);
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
			context.getBean(ElectionMetrics.class).bindTo(meters);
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
	void withCatchUpEachAPauseAndATimeWithNoLeaderAreMadeUp(CapturedOutput output) {
		off("cron=* * * * * *", "catch-up=each").run((context) -> {
			awaitRuns(1);
			jobs(context).pause("report").join();
			awaitBacklog(context);
			election(context).revoke();
			jobs(context).resume("report").join();
			election(context).grant();
			awaitRuns(4);
			Instant first = this.report.dues.get(0);
			assertThat(this.report.dues).startsWith(first, first.plusSeconds(1), first.plusSeconds(2),
					first.plusSeconds(3));
			assertThat(output).doesNotContain("runs only once");
		});
	}

	@Test
	void timesThatBecomeOneRunAreLogged(CapturedOutput output) {
		off("cron=* * * * * *").run((context) -> {
			awaitRuns(1);
			election(context).revoke();
			Instant oldest = awaitBacklog(context);
			election(context).grant();
			await().until(() -> output.toString()
				.contains("Job report runs only once for all its due times from " + oldest + " to "));
		});
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			cron=@daily | catch-up=all  | Give once or each
			delay=1h    | catch-up=each | use cron or fixedRate
			""")
	void aCatchUpThatCannotWorkStopsStartup(String schedule, String catchUp, String remedy) {
		off(schedule, catchUp).run((context) -> assertThat(context).getFailure().hasStackTraceContaining(remedy));
	}

	@Test
	void aRerunHasItsDueTimeAndItsRetriesAndLeavesTheScheduleAlone() {
		Instant night = Instant.parse("2020-01-31T02:30:00Z");
		Instant earlier = night.minus(Duration.ofDays(1));
		AtomicBoolean down = new AtomicBoolean(true);
		this.report.body = (term) -> Assert.state(!down.getAndSet(false), "down");
		off(RARELY, "retries=1", "retry-delay=1ms").run((context) -> {
			Instant next = awaitStatus(context, (job) -> job.nextRun() != null).nextRun();
			jobs(context).pause("report").join();
			election(context).revoke();
			jobs(context).rerun("report", night).join();
			jobs(context).rerun("report", earlier).join();
			election(context).grant();
			awaitStatus(context, (job) -> job.lastSuccess() != null);
			assertThat(this.report.dues).containsExactly(earlier, night);
			assertThat(status(context).lastError()).contains("down");
			election(context).lose();
			election(context).grant();
			jobs(context).resume("report").join();
			Election election = context.getBean(Election.class);
			await().until(() -> election.orders().isEmpty() && election.notes().keySet().equals(Set.of("job/report")));
			assertThat(this.report.dues).filteredOn(earlier::equals).hasSize(2);
			assertThat(status(context).nextRun()).isEqualTo(next);
			assertThatIllegalArgumentException().isThrownBy(() -> jobs(context).rerun("report", next))
				.withMessageContaining("has not come yet");
		});
	}

	@Test
	void aRerunOfTheRunThatAwaitsItsRetryIsThatRetry() {
		AtomicBoolean down = new AtomicBoolean(true);
		this.report.body = (term) -> Assert.state(!down.getAndSet(false), "down");
		off("delay=1d", "retries=1", "retry-delay=1h").run((context) -> {
			awaitStatus(context, (job) -> job.state() == State.RETRYING);
			Instant due = this.report.dues.get(0);
			jobs(context).rerun("report", due).join();
			await().until(() -> context.getBean(Election.class).orders().isEmpty());
			assertThat(status(context).state()).isEqualTo(State.WAITING);
			assertThat(this.report.dues).containsExactly(due, due);
		});
	}

	@Test
	void aRerunShowsAsRunningAndOnlySoManyCanWait() {
		this.report.body = (term) -> workWhile(term::shouldContinue);
		off(RARELY).run((context) -> {
			for (int i = 0; i < RunOrder.MOST_WAITING; i++) {
				jobs(context).rerun("report", Instant.ofEpochSecond(i)).join();
			}
			awaitStatus(context, (job) -> job.state() == State.RUNNING);
			assertThat(jobs(context).rerun("report", Instant.EPOCH)).failsWithin(Duration.ofSeconds(30))
				.withThrowableThat()
				.withMessageContaining("100 orders for the job 'report' are waiting");
		});
	}

	@Test
	void eachOrderThatIsTypedRunsOrIsRefusedAloud(CapturedOutput output) {
		off(RARELY).run((context) -> {
			Election election = context.getBean(Election.class);
			Map<String, String> typed = Map.of("order/a", " report  due=2020-01-31T03:30+01:00 ", "order/b",
					"report due=2020-02-01T02:30:00Z", "order/c", "report key=acme", "order/d",
					"report due=2999-01-01T00:00:00Z", "order/e", "report due=yesterday", "order/f", "report");
			typed.forEach(
					(name, text) -> election.store().orElseThrow().order(name, (none) -> text, Duration.ofSeconds(9)));
			await().until(() -> election.orders().keySet().equals(Set.of("order/e")));
			assertThat(this.report.dues).hasSize(3)
				.contains(Instant.parse("2020-01-31T02:30:00Z"), Instant.parse("2020-02-01T02:30:00Z"));
			assertThat(output).contains("order/c (report key=acme), since the job has no keys",
					"since that due time has not come yet", "cannot read 'report due=yesterday'");
			assertThat(status(context).lastError()).contains("An order is refused");
		});
	}

	@Test
	void anOrderWaitsWhileAFullLeaseCannotStoreItsStart(CapturedOutput output) {
		try (StubApiServer server = new StubApiServer()) {
			with(Contexts.on(server), RARELY).run((context) -> {
				await().until(() -> server.annotation(NOTES).contains("job/report"));
				Election election = context.getBean(Election.class);
				OrderWriter writer = new OrderWriter(election, () -> false);
				writer.write("pause/filler", "x".repeat(256 * 1024)).join();
				jobs(context).runNow("report").join();
				await().until(() -> output.toString().contains("An order to run job report waits"));
				assertThat(output).contains("no room for the progress of jobs");
				assertThat(this.report.dues).isEmpty();
				writer.write("pause/filler", null).join();
				context.stop();
				context.start();
				awaitStatus(context, (job) -> job.lastSuccess() != null);
				assertThat(this.report.dues).hasSize(1);
			});
		}
	}

	@Test
	void aRetryThatShedLockLeavesOutStaysOwed() {
		AtomicInteger calls = new AtomicInteger();
		Locked target = new Locked();
		ProxyFactory proxy = new ProxyFactory(target);
		proxy.addAdvice(
				(MethodInterceptor) (call) -> Set.of(2, 3).contains(calls.incrementAndGet()) ? null : call.proceed());
		Contexts.off().withBean("locked", Locked.class, () -> (Locked) proxy.getProxy()).run((context) -> {
			JobStatus job = awaitStatus(context, (each) -> each.lastSuccess() != null);
			assertThat(calls).hasValue(4);
			assertThat(target.dues).containsExactly(job.lastRun(), job.lastRun());
			assertThat(job.attempts()).isEqualTo(2);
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

	/** Waits until three times are owed, and returns the oldest. */
	private static Instant awaitBacklog(ApplicationContext context) {
		return awaitStatus(context, (job) -> Instant.now().isAfter(job.nextRun().plusSeconds(2))).nextRun();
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
				retryDelay = "${retry-delay:}", timeout = "${timeout:}", catchUp = "${catch-up:once}")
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

	static class Locked {

		final List<Instant> dues = new CopyOnWriteArrayList<>();

		@SchedulerLock
		@LeaderScheduled(fixedDelay = "1d", retries = "1", retryDelay = "1ms")
		void run(Instant due) {
			this.dues.add(due);
			Assert.state(this.dues.size() > 1, "down");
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
