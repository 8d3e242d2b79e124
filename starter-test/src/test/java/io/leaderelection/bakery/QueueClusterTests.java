package io.leaderelection.bakery;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import io.leaderelection.LeaderQueue;
import io.leaderelection.Leadership;
import io.leaderelection.election.actuate.LeaderElectionEndpoint;
import io.leaderelection.election.context.ElectionHost;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class QueueClusterTests {

	private static final Duration MOMENT = Duration.ofSeconds(1);

	private final Orders orders = new Orders();

	private TestCluster cluster(String... properties) {
		return TestCluster.of(Counter.class)
			.withBean("orders", this.orders)
			.withProperties("spring.main.web-application-type=none",
					"management.endpoints.web.exposure.include=leaderelection")
			.withProperties(properties);
	}

	private static void everywhere(TestCluster cluster, String key, Duration delay) {
		cluster.replicas().forEach((replica) -> replica.bean(LeaderQueue.class).add(key, delay));
	}

	@Test
	void theLeaderHandlesWhatCameBeforeItAndItsSuccessorADeletionInTheGap() {
		this.orders.open.add("rye");
		try (TestCluster cluster = cluster().start(2)) {
			TestReplica first = cluster.leader();
			assertThat(this.orders.handled).containsOnly(first + " rye", first + " early");
			cluster.advance(Duration.ofMinutes(4));

			this.orders.handled.clear();
			first.crash();
			this.orders.open.clear();
			everywhere(cluster, "rye", Duration.ZERO);
			cluster.takeStoreAway();
			for (int i = 0; i < 4; i++) {
				cluster.advance(Duration.ofMinutes(5));
			}
			assertThat(this.orders.handled).isEmpty();
			cluster.bringStoreBack();
			cluster.awaitSettled();
			assertThat(this.orders.handled).containsExactly(cluster.leader() + " rye", cluster.leader() + " early");
		}
	}

	@Test
	void aFollowerForgetsWhatTheLeaderHasHadLongToHandle() {
		try (TestCluster cluster = cluster().start(2)) {
			for (int i = 0; i < 4; i++) {
				cluster.advance(Duration.ofMinutes(4));
			}
			this.orders.handled.clear();
			cluster.leader().stop();
			cluster.awaitSettled();
			assertThat(this.orders.handled).isEmpty();
		}
	}

	@Test
	void withShardsEachKeyRunsOnItsOwner() {
		try (TestCluster cluster = cluster("leader-election.shards=6").start(2)) {
			// Until the keys of the start have been passed on.
			cluster.advance(Duration.ofMinutes(1));
			this.orders.handled.clear();
			List<String> keys = IntStream.range(0, 30).mapToObj((i) -> "order" + i).toList();
			keys.forEach((key) -> everywhere(cluster, key, Duration.ZERO));
			cluster.advance(MOMENT);
			assertThat(keys.stream().map(cluster::ownerOf).distinct()).hasSize(2);
			assertThat(this.orders.handled).containsExactlyInAnyOrderElementsOf(
					keys.stream().map((key) -> cluster.ownerOf(key) + " " + key).toList());
		}
	}

	@Test
	void aHandoverFirstFinishesADeletionThatTheSuccessorNeverSaw() {
		try (TestCluster cluster = cluster().start(1)) {
			TestReplica old = cluster.leader();
			this.orders.open.add("kept");
			this.orders.broken.addAll(List.of("kept", "deleted"));
			everywhere(cluster, "kept", Duration.ZERO);
			everywhere(cluster, "deleted", Duration.ZERO);
			cluster.advance(Duration.ofMinutes(30));
			TestReplica young = cluster.add();
			this.orders.handled.clear();
			this.orders.broken.clear();
			old.stop();
			cluster.awaitSettled();
			// The newcomer passes its own first key on, at any moment.
			assertThat(this.orders.handled).filteredOn((run) -> !run.endsWith(" early"))
				.startsWith(old + " deleted")
				.contains(young + " kept")
				.doesNotContain(old + " kept");
		}
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 4 })
	void aDeletionThatNoOldReplicaCanFinishOutlastsARollingUpdate(int shards) {
		try (TestCluster cluster = cluster("leader-election.shards=" + shards).start(1)) {
			TestReplica old = cluster.leader();
			this.orders.broken.add("shop/deleted é");
			everywhere(cluster, "shop/deleted é", Duration.ZERO);
			cluster.advance(Duration.ofMinutes(1));
			// Only the Lease can carry it to a replica that starts after the old one's
			// end.
			old.stop();
			this.orders.broken.clear();
			TestReplica young = cluster.add();
			cluster.advance(Duration.ofMinutes(1));
			assertThat(this.orders.handled).containsOnlyOnce(young + " shop/deleted é");
			assertThat(board(young)).doesNotContain("tickets");
		}
	}

	@Test
	void aFollowerPassesADeletionToTheNewReplicaThatSucceedsACrashedLeader() {
		try (TestCluster cluster = cluster().start(1)) {
			TestReplica old = cluster.leader();
			cluster.add("leader-election.candidate=false");
			cluster.advance(Duration.ofMinutes(1));
			this.orders.broken.add("deleted");
			everywhere(cluster, "deleted", Duration.ZERO);
			cluster.advance(Duration.ofMinutes(1));
			assertThat(board(old)).doesNotContain("tickets");

			old.crash();
			this.orders.broken.clear();
			TestReplica young = cluster.add();
			cluster.advance(Duration.ofMinutes(1));
			assertThat(this.orders.handled).containsOnlyOnce(young + " deleted");
			assertThat(board(young)).doesNotContain("tickets");
		}
	}

	private static String board(TestReplica replica) {
		return replica.bean(ElectionHost.class).election().orders().getOrDefault(LeaseRecord.QUEUES, "");
	}

	@Test
	void aDelayedAddWaitsAndAFailingKeyIsShownUntilItSucceeds() {
		try (TestCluster cluster = cluster().start(1)) {
			TestReplica leader = cluster.leader();
			MeterRegistry meters = leader.bean(MeterRegistry.class);
			this.orders.handled.clear();
			this.orders.broken.add("burnt");
			everywhere(cluster, "burnt", Duration.ZERO);
			everywhere(cluster, "later", Duration.ofHours(2));
			everywhere(cluster, "later", Duration.ofHours(1));
			cluster.advance(Duration.ofSeconds(10));
			assertThat(this.orders.handled).isEmpty();
			assertThat(meters.get("leader.election.queue.failures").tag("name", "tickets").functionCounter().count())
				.isEqualTo(7);
			assertThat(meters.get("leader.election.queue.failing").gauge().value()).isOne();
			assertThat(meters.get("leader.election.queue.depth").gauge().value()).isZero();
			assertThat(meters.get("leader.election.queue.wait").timeGauge().value(TimeUnit.SECONDS))
				.isGreaterThanOrEqualTo(10);
			assertThat(shown(leader)).containsEntry("failingKeys", List
				.of(Map.of("key", "burnt", "failuresInARow", 7, "error", "java.lang.IllegalStateException: broken")));

			this.orders.broken.clear();
			cluster.advance(Duration.ofHours(1));
			assertThat(this.orders.handled).containsExactly(leader + " burnt", leader + " later");
			assertThat(shown(leader)).containsEntry("failing", 0).containsEntry("waitMillis", 0L);
		}
	}

	@Test
	void whatAHandlerGivesToAnExecutorIsPartOfItsRun() {
		try (TestCluster cluster = cluster().start(1)) {
			everywhere(cluster, "given", Duration.ZERO);
			cluster.advance(MOMENT);
			assertThat(shown(cluster.leader()).get("failingKeys")).asString().contains("in the pool");
		}
	}

	@Test
	void nothingRunsUntilTheKeysCanBeListed() {
		this.orders.synced = false;
		this.orders.open.add("rye");
		try (TestCluster cluster = cluster().start(1)) {
			assertThat(this.orders.handled).isEmpty();
			assertThat(shown(cluster.leader()))
				.containsEntry("keysError", "java.lang.IllegalStateException: not synced")
				.doesNotContainEntry("waitMillis", 0L);
			this.orders.synced = true;
			cluster.advance(MOMENT);
			assertThat(this.orders.handled).hasSize(2);

			LeaderQueue queue = cluster.leader().bean(LeaderQueue.class);
			assertThatIllegalStateException().isThrownBy(() -> queue.concurrency(8));
			assertThatIllegalArgumentException().isThrownBy(() -> queue.concurrency(0));
			assertThatIllegalArgumentException().isThrownBy(() -> queue.add("rye", Duration.ofDays(400_000)));
		}
	}

	@SuppressWarnings("unchecked")
	private static Map<String, Object> shown(TestReplica replica) {
		return ((Map<String, Map<String, Object>>) replica.bean(LeaderElectionEndpoint.class).state().get("queues"))
			.get("tickets");
	}

	static class Orders {

		final Set<String> open = ConcurrentHashMap.newKeySet();

		final Set<String> broken = ConcurrentHashMap.newKeySet();

		final List<String> handled = new CopyOnWriteArrayList<>();

		volatile boolean synced = true;

		Set<String> list() {
			if (!this.synced) {
				throw new IllegalStateException("not synced");
			}
			return this.open;
		}

	}

	@EnableAutoConfiguration
	static class Counter {

		@Bean
		LeaderQueue tickets(Orders orders, Leadership leadership) {
			LeaderQueue queue = LeaderQueue.of(orders::list, (key, term) -> {
				if (orders.broken.contains(key)) {
					throw new IllegalStateException("broken");
				}
				if (key.equals("given")) {
					term.executor(CompletableFuture.delayedExecutor(50, TimeUnit.MILLISECONDS)).execute(() -> {
						throw new IllegalStateException("in the pool");
					});
				}
				if (term.shouldContinue()) {
					orders.handled.add(leadership.identity().split("_")[0] + " " + key);
				}
			}).concurrency(1);
			queue.add("early");
			return queue;
		}

	}

}
