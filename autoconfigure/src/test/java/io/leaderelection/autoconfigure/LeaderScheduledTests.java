package io.leaderelection.autoconfigure;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.Leadership;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.actuate.LeaderElectionEndpoint;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.memory.MemoryLeasePreparer;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.jobs.ScheduleReport;
import io.leaderelection.jobs.rules.Progress;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;

import static io.leaderelection.autoconfigure.Contexts.await;
import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class LeaderScheduledTests {

	private static final String EVERY_SECOND = "cron=* * * * * *";

	private final Report report = new Report();

	private final MeterRegistry meters = new SimpleMeterRegistry();

	@Test
	void aDailyJobRunsOnceAcrossTermsAndRestartsOfTheElection() {
		off("delay=1d").run((context) -> {
			awaitEnd(context);
			election(context).revoke();
			election(context).grant();
			election(context).lose();
			election(context).grant();
			context.stop();
			context.start();
			awaitOthersRun(context);
			assertThat(this.report.dues).hasSize(1);
			assertThat(this.report.thread).isEqualTo("leader-election-job-report");
		});
	}

	@Test
	void missedTimesAreMadeUpInOneRun(CapturedOutput output) {
		off(EVERY_SECOND).run((context) -> {
			Instant missed = missTwo(context);
			int before = this.report.dues.size();
			Instant granted = Instant.now();
			election(context).grant();
			await().until(() -> this.report.dues.size() >= before + 2);
			assertThat(this.report.dues.get(before)).isEqualTo(missed);
			assertThat(this.report.dues.get(before + 1)).isAfter(granted);
			assertThat(count("catchups")).isEqualTo(1);
			assertThat(output).contains("Job report is making up the run that was due at " + missed);
		});
	}

	@Test
	void whatIsTooLateIsSkippedAloud(CapturedOutput output) {
		off(EVERY_SECOND, "within=0").run((context) -> {
			Instant missed = missTwo(context);
			int before = this.report.dues.size();
			election(context).grant();
			await().until(() -> this.report.dues.size() > before);
			assertThat(this.report.dues.get(before)).isAfter(missed.plusSeconds(1));
			assertThat(count("skips")).isPositive();
			assertThat(output).contains("Job report skips what was due from " + missed);
		});
	}

	@Test
	void aRunThatEndsInADrainIsWaitedForAndNotRepeatedAlthoughItMakesAGuardedCall() {
		CountDownLatch drainBegun = new CountDownLatch(1);
		CompletableFuture<Ledger> ledger = new CompletableFuture<>();
		this.report.first = (term) -> {
			drainBegun.await();
			assertThat(ledger.join().post()).isEqualTo("posted");
		};
		off("delay=1d").withBean(Ledger.class).run((context) -> {
			ledger.complete(context.getBean(Ledger.class));
			await().until(() -> this.report.dues.size() == 1);
			CompletableFuture<Void> revoked = CompletableFuture.runAsync(election(context)::revoke);
			await().until(() -> !context.getBean(Leadership.class).isLeader());
			drainBegun.countDown();
			revoked.join();
			assertThat(progress(context).succeededAt()).isNotNull();
			election(context).grant();
			awaitOthersRun(context);
			assertThat(this.report.dues).hasSize(1);
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "parameter", "parameter on another thread", "termOfCall", "isLeader", "currentTerm",
			"drain timeout", "loss" })
	void aRunThatIsCutShortIsRepeatedWithItsDueTime(String how) {
		CompletableFuture<Leadership> leadership = new CompletableFuture<>();
		this.report.first = (term) -> {
			switch (how) {
				case "parameter" -> workWhile(term::shouldContinue);
				case "parameter on another thread" -> CompletableFuture
					.runAsync(() -> workWhile(term::shouldContinue), (task) -> new Thread(task).start())
					.join();
				case "termOfCall" -> workWhile(leadership.join().termOfCall().orElseThrow()::shouldContinue);
				case "currentTerm" -> workWhile(leadership.join().currentTerm().orElseThrow()::shouldContinue);
				case "isLeader" -> workWhile(leadership.join()::isLeader);
				default -> workWhile(() -> !Thread.currentThread().isInterrupted());
			}
		};
		off("delay=1d", "leader-election.drain-timeout=" + (how.equals("drain timeout") ? "200ms" : "20s"))
			.run((context) -> {
				leadership.complete(context.getBean(Leadership.class));
				await().until(() -> this.report.dues.size() == 1);
				if (how.equals("loss")) {
					election(context).lose();
				}
				else {
					election(context).revoke();
				}
				election(context).grant();
				awaitEnd(context);
				assertThat(this.report.dues).hasSize(2).containsOnly(this.report.dues.get(0));
				assertThat(count("failures")).isZero();
			});
	}

	@Test
	void aRunThatThrowsAfterItWasToldToStopIsLoggedAndStaysOwed(CapturedOutput output) {
		this.report.first = (term) -> {
			workWhile(term::shouldContinue);
			throw new IllegalStateException("no room for the checkpoint");
		};
		off("delay=1d").run((context) -> {
			await().until(() -> this.report.dues.size() == 1);
			election(context).revoke();
			assertThat(output).contains("Job report was cut short", "no room for the checkpoint");
			election(context).grant();
			awaitEnd(context);
			assertThat(this.report.dues).hasSize(2).containsOnly(this.report.dues.get(0));
		});
	}

	@Test
	void aRunThatThrowsIsLoggedAndCountedAndTheJobGoesOn(CapturedOutput output) {
		this.report.first = (term) -> {
			throw new AssertionError("out of paper");
		};
		off("delay=10ms").run((context) -> {
			Term term = context.getBean(Leadership.class).currentTerm().orElseThrow();
			await().until(() -> this.report.dues.size() > 3);
			assertThat(List.copyOf(this.report.dues)).doesNotHaveDuplicates().isSorted();
			assertThat(term.shouldContinue()).isTrue();
			assertThat(count("failures")).isEqualTo(1);
			assertThat(this.meters.get("leader.election.work")
				.tags("kind", "scheduled", "name", "report", "error", "AssertionError")
				.timer()
				.count()).isEqualTo(1);
			assertThat(output).contains("Job report failed", "out of paper");
		});
	}

	@Test
	void aStuckJobDelaysNoOtherAndShowsAsOverdue() {
		this.report.first = (term) -> workWhile(term::shouldContinue);
		off("delay=10ms").run((context) -> {
			await().until(() -> gauge("overdue") > 0.1);
			awaitOthersRun(context);
			assertThat(this.report.dues).hasSize(1);
			assertThat(gauge("success.age")).isNaN();
		});
	}

	@Test
	void aFollowerShowsTheLastAndTheNextRun() {
		off("delay=1d", "management.endpoints.web.exposure.include=*").run((context) -> {
			awaitEnd(context);
			election(context).revoke();
			Instant ended = progress(context).last().endedAt();
			assertThat(
					((Map<?, ?>) context.getBean(LeaderElectionEndpoint.class).state().get("schedules")).get("report"))
				.isEqualTo(Map.of("lastRun", this.report.dues.get(0).toString(), "lastRunEnded", ended.toString(),
						"lastSuccess", ended.toString(), "nextRun", ended.plus(Duration.ofDays(1)).toString()));
			assertThat(gauge("overdue")).isZero();
			await().until(() -> gauge("success.age") > 0);
		});
	}

	@Test
	void aFrequentJobAddsNoWriteAndARareOneAddsOne() {
		CountDownLatch settled = new CountDownLatch(1);
		this.report.first = (term) -> settled.await();
		try (StubApiServer server = new StubApiServer()) {
			jobs(Contexts.on(server), "delay=1d", "leader-election.lease-duration=1000",
					"leader-election.renew-deadline=900", "leader-election.retry-period=300")
				.run((context) -> {
					awaitOthersRun(context);
					await()
						.until(() -> server.annotation("leaderelection.io/notes").matches(".*job/other.*job/report.*"));
					long version = server.version();
					awaitOthersRun(context);
					assertThat(server.version()).isEqualTo(version);
					settled.countDown();
					await().until(() -> server.annotation("leaderelection.io/notes").matches(".*job/report.*last=.*"));
					awaitOthersRun(context);
					assertThat(server.version()).isEqualTo(version + 1);
				});
		}
	}

	@ParameterizedTest
	@ValueSource(
			strings = { "next=soon", "next=3000-01-02T00:00:00Z last=3000-01-01T00:00:00Z ended=3000-01-01T00:00:00Z" })
	void uselessProgressIsDiscardedAndThatOfAnAbandonedJobDropped(String stored, CapturedOutput output) {
		Map<String, String> notes = Map.of("job/report", stored, "job/abandoned", "next=2001-01-01T00:00:00Z",
				"job/removed", "next=" + Instant.now());
		off("delay=1d")
			.withBean(MemoryLeasePreparer.class,
					() -> (store) -> store.execute(
							new Request(Request.Kind.RELEASE, null, new Signature("former", 1, null), 0, 0, notes)))
			.run((context) -> {
				await().until(() -> this.report.dues.size() == 1);
				assertThat(output).contains("The stored progress of job report is unreadable or lies in the future");
				await().untilAsserted(() -> assertThat(context.getBean(Election.class).notes())
					.containsOnlyKeys("job/report", "job/other.run", "job/removed"));
			});
	}

	@Test
	void aLazyBeanIsCalledThroughItsProxy() {
		Contexts.off()
			.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
			.withUserConfiguration(Transactions.class)
			.withBean("billing", Billing.class)
			.run((context) -> await().until(() -> context.getBean(Transactions.class).commits.get() == 1));
	}

	@Test
	void aJobThatIsTurnedOffLeavesNoTrace() {
		Contexts.off()
			.withBean("report", Report.class)
			.withPropertyValues("cron=-", "management.endpoints.web.exposure.include=*")
			.run((context) -> {
				election(context).revoke();
				assertThat(context.getBean(Election.class).notes()).isEmpty();
				assertThat(context.getBean(LeaderElectionEndpoint.class).state()).doesNotContainKey("schedules");
			});
	}

	private ApplicationContextRunner off(String... properties) {
		return jobs(Contexts.off(), properties);
	}

	private ApplicationContextRunner jobs(ApplicationContextRunner runner, String... properties) {
		ObservationRegistry observations = ObservationRegistry.create();
		observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(this.meters));
		return runner.withPropertyValues(properties)
			.withBean(MeterRegistry.class, () -> this.meters)
			.withBean(ObservationRegistry.class, () -> observations)
			.withBean("binder", Binder.class)
			.withBean("other", Other.class)
			.withBean("report", Report.class, () -> this.report);
	}

	private Instant missTwo(ApplicationContext context) {
		awaitEnd(context);
		election(context).revoke();
		Instant missed = progress(context).next();
		await().until(() -> Instant.now().isAfter(missed.plusMillis(1010)));
		return missed;
	}

	private void awaitEnd(ApplicationContext context) {
		await().until(() -> progress(context) != null && progress(context).last() != null);
	}

	private void awaitOthersRun(ApplicationContext context) {
		AtomicInteger runs = context.getBean(Other.class).runs;
		int before = runs.get();
		await().until(() -> runs.get() > before + 10);
	}

	private Progress progress(ApplicationContext context) {
		return context.getBean(ScheduleReport.class).progress("report").orElse(null);
	}

	private double count(String name) {
		return this.meters.get("leader.election.work." + name).tag("name", "report").counter().count();
	}

	private double gauge(String name) {
		return this.meters.get("leader.election.schedule." + name).tag("name", "report").timeGauge().value();
	}

	private static TestLeadership election(ApplicationContext context) {
		return context.getBean(TestLeadership.class);
	}

	private static void workWhile(BooleanSupplier condition) {
		while (condition.getAsBoolean()) {
			LockSupport.parkNanos(1_000_000);
		}
	}

	static class Ledger {

		@LeaderOnly
		String post() {
			return "posted";
		}

	}

	static class Report {

		final List<Instant> dues = new CopyOnWriteArrayList<>();

		volatile Body first = (term) -> {
		};

		volatile String thread;

		@LeaderScheduled(name = "report", cron = "${cron:}", fixedDelay = "${delay:}", catchUpWithin = "${within:}")
		void run(Term term, Instant due) throws Exception {
			this.thread = Thread.currentThread().getName();
			this.dues.add(due);
			if (this.dues.size() == 1) {
				this.first.run(term);
			}
		}

	}

	interface Body {

		void run(Term term) throws Exception;

	}

	static class Other {

		final AtomicInteger runs = new AtomicInteger();

		@LeaderScheduled(fixedDelay = "5")
		private int run() {
			return this.runs.incrementAndGet();
		}

	}

	static class Binder {

		Binder(ElectionMetrics metrics, MeterRegistry registry) {
			metrics.bindTo(registry);
		}

	}

	static class Billing {

		@LeaderOnly
		@Transactional
		@LeaderScheduled(fixedDelay = "P1D")
		public void run() {
		}

	}

	@EnableTransactionManagement
	static class Transactions extends AbstractPlatformTransactionManager {

		final AtomicInteger commits = new AtomicInteger();

		@Override
		protected Object doGetTransaction() {
			return this;
		}

		@Override
		protected void doBegin(Object transaction, TransactionDefinition definition) {
		}

		@Override
		protected void doCommit(DefaultTransactionStatus status) {
			this.commits.incrementAndGet();
		}

		@Override
		protected void doRollback(DefaultTransactionStatus status) {
		}

	}

}
