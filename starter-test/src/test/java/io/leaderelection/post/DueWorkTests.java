package io.leaderelection.post;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.leaderelection.JobStatus;
import io.leaderelection.KeyedJob;
import io.leaderelection.LeaderJobs;
import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderQueue;
import io.leaderelection.Leadership;
import io.leaderelection.Schedule;
import io.leaderelection.Term;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

class DueWorkTests {

	private static final Instant AFTER_NOON = Post.NOON.plusSeconds(1);

	private final Set<String> done = ConcurrentHashMap.newKeySet();

	private static TestCluster cluster() {
		return TestCluster.of(Election.class)
			.withProperties("spring.main.web-application-type=none")
			.startingAt(Post.NOON.minusSeconds(600));
	}

	private static TestCluster billing(int keys, Run run) {
		return cluster().withBean("billing", new Billing(keys, run));
	}

	@Test
	void allRunsThatAreDueEndBeforeTheTimeMoves() {
		try (TestCluster cluster = billing(4000, (key, term) -> {
			Thread.sleep(5);
			this.done.add(key);
		}).start(1)) {
			cluster.advanceTo(AFTER_NOON);
			assertThat(this.done.size()).isEqualTo(4000);
		}
	}

	@Test
	void aRunThatDoesNotEndIsNamed() {
		try (TestCluster cluster = billing(1, (key, term) -> new CountDownLatch(1).await()).start(1)) {
			cluster.withPatience(Duration.ofSeconds(1));
			assertThatThrownBy(() -> cluster.advanceTo(AFTER_NOON)).isInstanceOf(AssertionError.class)
				.hasMessageContainingAll("Still running", "the job billing for the key 'tenant-0' on replica-1");
			assertThatThrownBy(cluster::awaitSettled).hasMessageContaining("the job billing");
			cluster.leader().crash();
		}
	}

	@Test
	void aTestMayHoldARunAndCrashItsReplica() {
		AtomicInteger attempts = new AtomicInteger();
		try (TestCluster cluster = billing(1, (key, term) -> {
			new CountDownLatch((attempts.incrementAndGet() == 1) ? 1 : 0).await();
			this.done.add(key);
		}).allowUnfinishedWork().start(2)) {
			cluster.advanceTo(AFTER_NOON);
			assertThat(attempts).hasValue(1);
			cluster.leader().crash();
			cluster.advance(Duration.ofMinutes(2));
			assertThat(this.done).containsExactly("tenant-0");
		}
	}

	@Test
	void aQueueIsWorkedOffWithItsDelaysAndRetries() {
		List<String> objects = IntStream.range(0, 200).mapToObj((n) -> "object-" + n).toList();
		AtomicInteger attempts = new AtomicInteger();
		try (TestCluster cluster = TestCluster.of(Election.class, Controller.class)
			.withProperties("spring.main.web-application-type=none", "leader-election.shards=4")
			.withBean(Resources.class, new Resources(objects, (key, term) -> {
				Thread.sleep(5);
				if (key.equals("flaky") && attempts.incrementAndGet() < 3) {
					throw new IllegalStateException("Not yet");
				}
				this.done.add(key);
			}))
			.start(2)) {
			assertThat(this.done).hasSameElementsAs(objects);
			cluster.ownerOf("object-0").crash();
			this.done.clear();
			cluster.awaitSettled();
			assertThat(this.done).contains("object-0");

			LeaderQueue queue = cluster.leader().bean(LeaderQueue.class);
			queue.add("flaky");
			queue.add("later", Duration.ofHours(1));
			cluster.advance(Duration.ofMinutes(59));
			assertThat(this.done).contains("flaky").doesNotContain("later");
			cluster.advance(Duration.ofMinutes(1));
			assertThat(this.done).contains("later");
		}
	}

	@Test
	void whatIsGivenToATermsExecutorIsWaitedForButAGuardedCallIsNot() {
		CountDownLatch called = new CountDownLatch(1);
		Semaphore ends = new Semaphore(0);
		try (TestCluster cluster = TestCluster.of(Election.class, Counter.class)
			.withProperties("spring.main.web-application-type=none")
			.start(1)
			.withPatience(Duration.ofSeconds(1))) {
			Counter counter = cluster.leader().bean(Counter.class);
			new Thread(() -> counter.serve(called, ends)).start();
			await().until(() -> called.getCount() == 0);
			cluster.awaitSettled();

			Term term = cluster.leader().bean(Leadership.class).currentTerm().orElseThrow();
			term.executor(new SimpleAsyncTaskExecutor()).execute(ends::acquireUninterruptibly);
			assertThatThrownBy(cluster::awaitSettled).hasMessageContaining("a task of Term.executor on replica-1");
			ends.release(2);
		}
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 4 })
	void everyReplicaKnowsAKeyedJobsLastRunMinutesLater(int shards) {
		try (TestCluster cluster = billing(3, (key, term) -> this.done.add(key))
			.withProperties("leader-election.shards=" + shards)
			.start(2)) {
			cluster.advanceTo(Post.NOON.plus(Duration.ofMinutes(4)));
			assertThat(this.done).hasSize(3);
			for (TestReplica replica : cluster.replicas()) {
				JobStatus status = replica.bean(LeaderJobs.class).status().get(0);
				assertThat(status.lastRun()).as("%s on %s", status, replica).isBetween(Post.NOON, AFTER_NOON);
				assertThat(status.lastSuccess()).isBetween(Post.NOON, AFTER_NOON);
			}
		}
	}

	@Test
	void tokensGrowFromOneClusterToTheNext() {
		long first;
		try (TestCluster cluster = cluster().start(2)) {
			cluster.leader().crash();
			cluster.awaitSettled();
			first = token(cluster);
		}
		try (TestCluster cluster = cluster().start(1)) {
			assertThat(token(cluster)).isGreaterThan(first);
		}
	}

	private static long token(TestCluster cluster) {
		return cluster.leader().bean(Leadership.class).currentTerm().orElseThrow().fencingToken();
	}

	@ImportAutoConfiguration(LeaderElectionAutoConfiguration.class)
	static class Election {

	}

	static class Controller {

		@Bean
		LeaderQueue reconciler(Resources objects) {
			return LeaderQueue.of(objects::keys, objects.handler());
		}

	}

	record Resources(List<String> keys, LeaderQueue.Handler handler) {
	}

	static class Counter {

		@LeaderOnly
		void serve(CountDownLatch called, Semaphore end) {
			called.countDown();
			end.acquireUninterruptibly();
		}

	}

	interface Run {

		void of(String key, Term term) throws Exception;

	}

	record Billing(int keys, Run run) implements KeyedJob {

		@Override
		public Map<String, Schedule> schedules() {
			Schedule noon = Schedule.cron("0 0 12 * * *", ZoneOffset.UTC);
			return IntStream.range(0, this.keys).boxed().collect(Collectors.toMap((n) -> "tenant-" + n, (n) -> noon));
		}

		@Override
		public void run(String key, Instant due, Term term) throws Exception {
			this.run.of(key, term);
		}

	}

}
