package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import io.leaderelection.JobFailedEvent;
import io.leaderelection.JobGivenUpEvent;
import io.leaderelection.JobStatus;
import io.leaderelection.KeyedJob;
import io.leaderelection.LeaderJobs;
import io.leaderelection.Leadership;
import io.leaderelection.Schedule;
import io.leaderelection.ShardState;
import io.leaderelection.Shards;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.jobs.ScheduleEndpoint;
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
import org.springframework.util.Assert;

import static io.leaderelection.autoconfigure.Contexts.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/**
 * Keyed jobs as beans, on real threads. The simulation has their handovers and crashes.
 */
@ExtendWith(OutputCaptureExtension.class)
class KeyedJobTests {

	private static final Schedule OFTEN = Schedule.every(Duration.ofMillis(50));

	private static final Schedule NEVER = Schedule.cron("-", ZoneOffset.UTC);

	private final Billing billing = new Billing();

	@ParameterizedTest
	@ValueSource(ints = { 0, 8 })
	void keysComeAndGoAndRunAsWorkOfTheirOwnersTerm(int shards) {
		this.billing.keys.put("cron", Schedule.cron("* * * * * *", ZoneId.of("Asia/Kathmandu")));
		this.billing.keys.put("old", OFTEN);
		off("leader-election.shards=" + shards).run((context) -> {
			Map<String, Optional<Term>> terms = new ConcurrentHashMap<>();
			this.billing.body = (key, term) -> terms.put(key, context.getBean(Leadership.class).termOfCall());
			await().until(() -> terms.size() == 2);
			Leadership owner = (shards > 0) ? context.getBean(Shards.class).leadershipOf("old")
					: context.getBean(Leadership.class);
			assertThat(terms.get("old").orElseThrow().fencingToken())
				.isEqualTo(owner.currentTerm().orElseThrow().fencingToken());
			assertThat(this.billing.dues("cron").get(0).getNano()).isZero();

			this.billing.keys.remove("old");
			Instant added = Instant.now();
			this.billing.keys.put("new", OFTEN);
			awaitRuns("new", 3);
			int old = this.billing.dues("old").size();
			awaitRuns("new", this.billing.dues("new").size() + 5);
			assertThat(this.billing.dues("old")).hasSize(old);
			assertThat(this.billing.dues("new")).isSorted().doesNotHaveDuplicates();
			assertThat(
					awaitStatus(context, (job) -> job.lastRun() != null && job.lastRun().isAfter(added)).lastSuccess())
				.isAfter(added);
		});
	}

	@Test
	void aKeyRunsWithItsShardsStateOnceThatHasLoaded() {
		AtomicInteger loads = new AtomicInteger();
		ShardState<String> state = ShardState.of((shard, term) -> {
			Assert.state(loads.incrementAndGet() > 1, "not yet");
			return "loaded";
		}, (loaded) -> {
		});
		this.billing.keys.put("acme", OFTEN);
		this.billing.body = (key, term) -> assertThat(state.get(key)).isEqualTo("loaded");
		off("leader-election.shards=1").withBean(ShardState.class, () -> state).run((context) -> {
			awaitRuns("acme", 3);
			assertThat(this.billing.failures).isEmpty();
		});
	}

	@Test
	void aStuckKeyAndFailingOnesHoldUpNoOther(CapturedOutput output) {
		this.billing.keys.put("stuck", OFTEN.timeout(Duration.ofMillis(50)));
		this.billing.keys.put("sound", OFTEN);
		IntStream.range(0, 50)
			.forEach((i) -> this.billing.keys.put("failing\n" + i, OFTEN.retries(1, Duration.ofHours(1))));
		Semaphore stuck = new Semaphore(0);
		this.billing.body = (key, term) -> {
			if (key.equals("stuck")) {
				stuck.acquireUninterruptibly();
			}
			else if (!key.equals("sound")) {
				throw new IOException("down");
			}
		};
		off().run((context) -> {
			await().until(() -> this.billing.failures.size() == 50);
			awaitRuns("sound", this.billing.dues("sound").size() + 5);
			assertThat(this.billing.dues("stuck")).hasSize(1);
			assertThat(this.billing.failures).hasSize(50)
				.allMatch((event) -> event.key().startsWith("failing") && event.retryAt() != null);
			JobStatus status = awaitStatus(context, (job) -> job.lastError() != null);
			assertThat(status.lastError()).matches("Key 'failing\\?\\d+': java.io.IOException: down");
			assertThat(status.state()).isEqualTo(JobStatus.State.RUNNING);
			assertThat(status(context).failedKeys()).isEqualTo(50);
			assertThat(output.getAll().lines().filter((line) -> line.matches(".*ERROR.*due at 2.*key 'failing\\?.*")))
				.hasSize(50);
			assertThat(output).doesNotContain("failing\n");

			this.billing.body = (key, term) -> {
			};
			stuck.release();
			awaitRuns("stuck", 2);
			assertThat(this.billing.failures.get(50).cause()).isInstanceOf(TimeoutException.class);
		});
	}

	@Test
	void aNullKeyOrABadCronStopsNoOtherKeyAndIsMadeUpOnceMended(CapturedOutput output) {
		this.billing.keys.put("sound", OFTEN);
		this.billing.keys.put("bad", Schedule.cron("0 0 25 * * *", ZoneOffset.UTC));
		off().run((context) -> {
			awaitRuns("sound", 5);
			assertThat(awaitStatus(context, (job) -> job.lastError() != null).lastError()).contains("The key 'bad'",
					"0 0 25");
			Instant mended = Instant.now();
			this.billing.keys.put("bad", OFTEN);
			awaitRuns("bad", 1);
			assertThat(this.billing.dues("bad").get(0)).isBefore(mended.minusMillis(100));

			this.billing.keys.put(null, OFTEN);
			await().until(() -> output.getAll().contains("schedules() gave a null key"));
			awaitRuns("sound", this.billing.dues("sound").size() + 2);
		});
	}

	@Test
	void withoutAnAnswerNothingMovesAndTheJobShowsAsLate() {
		this.billing.keys.put("acme", OFTEN);
		this.billing.beforeAnswer = () -> {
			throw new IllegalStateException("secret");
		};
		MeterRegistry meters = new SimpleMeterRegistry();
		off("leader-election.store-error-messages=false").run((context) -> {
			context.getBean(ElectionMetrics.class).bindTo(meters);
			await().until(() -> overdue(meters) > 0.4);
			assertThat(status(context).lastError()).isEqualTo("java.lang.IllegalStateException");
			Instant began = status(context).nextRun();
			this.billing.beforeAnswer = () -> {
			};
			awaitRuns("acme", 1);
			assertThat(this.billing.dues("acme").get(0)).isBetween(began, began.plusMillis(50));
			await().until(() -> overdue(meters) < 0.4);
		});
	}

	@Test
	void anAnswerThatHangsIsInterruptedWhileTheLastOneStaysInForce() {
		this.billing.keys.put("acme", OFTEN);
		try (StubApiServer server = new StubApiServer()) {
			with(Contexts.on(server), "leader-election.lease-duration=3", "leader-election.renew-deadline=2")
				.run((context) -> {
					awaitRuns("acme", 1);
					CountDownLatch interrupted = new CountDownLatch(1);
					this.billing.beforeAnswer = () -> {
						while (interrupted.getCount() > 0 && !Thread.currentThread().isInterrupted()) {
							LockSupport.park();
						}
						interrupted.countDown();
					};
					await().until(() -> interrupted.getCount() == 0);
					assertThat(this.billing.dues("acme")).hasSizeGreaterThan(2);
					await().until(() -> server.annotation("leaderelection.io/sweeps").contains("TimeoutException"));
				});
		}
	}

	@Test
	void ordersPauseTheJobAndRunOneKey() {
		String odd = "a b:%/\u00e9";
		this.billing.keys.put("often", OFTEN);
		this.billing.keys.put(odd, NEVER);
		off("leader-election.shards=4").run((context) -> {
			ScheduleEndpoint endpoint = new ScheduleEndpoint(jobs(context));
			awaitRuns("often", 1);
			endpoint.order("billing", "pause", null, null);
			awaitStatus(context, (job) -> job.state() == JobStatus.State.PAUSED);
			endpoint.order("billing", "run", odd, null);
			awaitRuns(odd, 1);
			int runs = this.billing.dues("often").size();
			jobs(context).runNow("billing", "nobody").join();
			assertThat(awaitStatus(context, (job) -> job.lastError() != null).lastError()).contains("'nobody'");
			jobs(context).runNow("billing", odd).join();
			awaitRuns(odd, 2);
			assertThat(this.billing.dues("often")).hasSize(runs);

			endpoint.order("billing", "resume", null, null);
			awaitRuns("often", runs + 3);
			assertThat(this.billing.dues(odd)).hasSize(2);
			assertThatIllegalArgumentException().isThrownBy(() -> jobs(context).runNow("billing"))
				.withMessageContaining("name the one");
			assertThatIllegalArgumentException().isThrownBy(() -> jobs(context).runNow("billing", "k".repeat(257)))
				.withMessageContaining("256");
			assertThatExceptionOfType(InvalidEndpointRequestException.class)
				.isThrownBy(() -> endpoint.order("billing", "pause", "often", null));
		});
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 4 })
	void aRefreshOrAnOrderFindsAKeyThatHasJustBeenAdded(int shards) {
		this.billing.refreshEvery = Duration.ofDays(365);
		AtomicInteger answers = new AtomicInteger();
		this.billing.beforeAnswer = answers::incrementAndGet;
		this.billing.keys.put("first", OFTEN);
		off("leader-election.shards=" + shards).run((context) -> {
			ScheduleEndpoint endpoint = new ScheduleEndpoint(jobs(context));
			awaitRuns("first", 3);
			this.billing.keys.put("ordered", NEVER);
			jobs(context).runNow("billing", "ordered").join();
			awaitRuns("ordered", 1);

			int before = answers.get();
			long began = System.nanoTime();
			for (int i = 0; i < 10_000; i++) {
				jobs(context).refresh("billing");
			}
			this.billing.keys.put("refreshed", OFTEN);
			endpoint.order("billing", "refresh", null, null);
			awaitRuns("refreshed", 1);
			assertThat((long) answers.get() - before)
				.isLessThanOrEqualTo(2 + (System.nanoTime() - began) / 500_000_000);
		});
	}

	@Test
	void aFailedKeyIsCountedAndShownUntilItsRerunSucceeds() {
		this.billing.keys.put("acme", NEVER);
		this.billing.keys.put("bad", Schedule.cron("nonsense", ZoneOffset.UTC));
		this.billing.body = (key, term) -> Assert.state(this.billing.dues(key).size() > 1, "declined");
		Instant due = Instant.parse("2020-02-29T02:00:00Z");
		MeterRegistry meters = new SimpleMeterRegistry();
		off("leader-election.shards=4").run((context) -> {
			context.getBean(ElectionMetrics.class).bindTo(meters);
			ScheduleEndpoint endpoint = new ScheduleEndpoint(jobs(context));
			jobs(context).rerun("billing", "acme", due).join();
			await().until(() -> meters.get("leader.election.schedule.failed.keys").gauge().value() == 1);
			assertThat(endpoint.job("billing", "acme")).isEqualTo(Map.of("state", "FAILED", "due", due.toString()));
			assertThat(endpoint.job("billing", null)).containsEntry("failedKeys", 1);
			await().until(() -> endpoint.job("billing", "bad").equals(Map.of("state", "BAD_SCHEDULE")));

			endpoint.order("billing", "run", "acme", due.toString());
			await().until(() -> context.getBean(Election.class).orders().isEmpty());
			awaitRuns("acme", 2);
			awaitStatus(context, (job) -> job.failedKeys() == 0 && due.equals(job.lastRun()));
			assertThat(this.billing.dues("acme")).containsExactly(due, due);
		});
	}

	@Test
	void anEmptyAnswerIsNotBelievedAtOnce(CapturedOutput output) {
		this.billing.keys.put("acme", OFTEN);
		off().run((context) -> {
			awaitRuns("acme", 1);
			this.billing.keys.clear();
			await().until(() -> output.getAll().contains("believed only after 10 minutes"));
			awaitRuns("acme", this.billing.dues("acme").size() + 3);
		});
	}

	@Test
	void aKeyThatIsInThreeLossesIsGivenUp() {
		this.billing.keys.put("acme", OFTEN.retries(0, Duration.ofMillis(50)));
		this.billing.body = (key, term) -> {
			while (this.billing.givenUp.isEmpty() && term.shouldContinue()) {
				LockSupport.parkNanos(1_000_000);
			}
		};
		off().run((context) -> {
			for (int i = 1; i <= 3; i++) {
				String stored = "[^;]*;.*run \\w+ \\w+ \\w+ " + i + " 1\\b.*";
				awaitRuns("acme", i);
				await().until(() -> context.getBean(Election.class).lease().annex().get("billing").matches(stored));
				context.getBean(TestLeadership.class).lose();
				context.getBean(TestLeadership.class).grant();
			}
			awaitRuns("acme", 4);
			Instant due = this.billing.dues("acme").get(0);
			await().untilAsserted(() -> assertThat(this.billing.givenUp)
				.containsExactly(new JobGivenUpEvent("billing", "acme", due)));
			assertThat(this.billing.dues("acme")).filteredOn(due::equals).hasSize(3);
		});
	}

	@Test
	void afterTwoLossesAPassOverManyKeysMakesFewWrites() {
		IntStream.range(0, 5000)
			.forEach((i) -> this.billing.keys.put("tenant-" + i, OFTEN.retries(0, Duration.ofMillis(50))));
		this.billing.refreshEvery = Duration.ofDays(365);
		this.billing.concurrency = 1;
		AtomicInteger runs = new AtomicInteger();
		this.billing.body = (key, term) -> {
			boolean isLost = runs.incrementAndGet() <= 2;
			while (isLost && term.shouldContinue()) {
				LockSupport.parkNanos(1_000_000);
			}
		};
		off("leader-election.retry-period=2s").run((context) -> {
			for (int losses = 1; losses <= 2; losses++) {
				int begun = losses;
				await().until(() -> runs.get() == begun);
				context.getBean(TestLeadership.class).lose();
				context.getBean(TestLeadership.class).grant();
			}
			long began = System.nanoTime();
			long before = context.getBean(Election.class).lease().version();
			await().until(() -> runs.get() > 5000);
			long writes = context.getBean(Election.class).lease().version() - before;
			// Five a second, beside the renewals.
			assertThat(writes).isBetween(5L, 5 + (System.nanoTime() - began) / 150_000_000);
		});
	}

	@Test
	void limitsStopStartup() {
		this.billing.concurrency = 0;
		off().run((context) -> assertThat(context).getFailure()
			.hasStackTraceContaining("'billing' cannot be run, because its concurrency() is 0"));
		this.billing.concurrency = 4;
		off("leader-election.shards=1024").withBean("second", Billing.class)
			.withBean("third", Billing.class)
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining("3 jobs and 1024 shards"));
	}

	private ApplicationContextRunner off(String... properties) {
		return with(Contexts.off().withPropertyValues("leader-election.store-error-messages=true"), properties);
	}

	private ApplicationContextRunner with(ApplicationContextRunner runner, String... properties) {
		return runner.withPropertyValues(properties).withBean("billing", Billing.class, () -> this.billing);
	}

	private void awaitRuns(String key, int count) {
		await().until(() -> this.billing.dues(key).size() >= count);
	}

	private static JobStatus awaitStatus(ApplicationContext context, Predicate<JobStatus> wanted) {
		return await().until(() -> status(context), wanted);
	}

	private static JobStatus status(ApplicationContext context) {
		return jobs(context).status().get(0);
	}

	private static LeaderJobs jobs(ApplicationContext context) {
		return context.getBean(LeaderJobs.class);
	}

	private static double overdue(MeterRegistry meters) {
		return meters.get("leader.election.schedule.overdue")
			.tag("name", "billing")
			.timeGauge()
			.value(TimeUnit.SECONDS);
	}

	static class Billing implements KeyedJob {

		final Map<String, Schedule> keys = Collections.synchronizedMap(new HashMap<>());

		final List<JobFailedEvent> failures = new CopyOnWriteArrayList<>();

		final List<JobGivenUpEvent> givenUp = new CopyOnWriteArrayList<>();

		private final Map<String, List<Instant>> dues = new ConcurrentHashMap<>();

		volatile int concurrency = 4;

		volatile Duration refreshEvery = Duration.ofMillis(100);

		volatile Runnable beforeAnswer = () -> {
		};

		volatile Body body = (key, term) -> {
		};

		@Override
		public Map<String, Schedule> schedules() {
			this.beforeAnswer.run();
			synchronized (this.keys) {
				return new HashMap<>(this.keys);
			}
		}

		@Override
		public void run(String key, Instant due, Term term) throws Exception {
			this.dues.computeIfAbsent(key, (first) -> new CopyOnWriteArrayList<>()).add(due);
			this.body.run(key, term);
		}

		List<Instant> dues(String key) {
			return List.copyOf(this.dues.getOrDefault(key, List.of()));
		}

		@Override
		public int concurrency() {
			return this.concurrency;
		}

		@Override
		public Duration refreshEvery() {
			return this.refreshEvery;
		}

		@EventListener
		void failed(JobFailedEvent event) {
			this.failures.add(event);
		}

		@EventListener
		void givenUp(JobGivenUpEvent event) {
			this.givenUp.add(event);
		}

	}

	interface Body {

		void run(String key, Term term) throws Exception;

	}

}
