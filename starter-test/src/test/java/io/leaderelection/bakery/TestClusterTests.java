package io.leaderelection.bakery;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

import io.leaderelection.ShardState;
import io.leaderelection.Shards;
import io.leaderelection.test.TestCluster;
import io.leaderelection.test.TestReplica;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class TestClusterTests {

	private static final Instant BAKING = Instant.parse("2031-03-04T02:30:00Z");

	private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();

	private final Bakery.Book book = new Bakery.Book();

	private TestCluster bakery(String... properties) {
		return TestCluster.of(Bakery.class)
			.withBean("book", this.book)
			.withProperties("spring.main.web-application-type=none")
			.withProperties(properties)
			.startingAt(BAKING.minus(Duration.ofHours(1)));
	}

	@AfterEach
	void noThreadOfOursIsLeft() {
		assertThat(Thread.getAllStackTraces().keySet()).filteredOn((thread) -> !this.threadsBefore.contains(thread))
			.map(Thread::getName)
			.noneMatch((name) -> name.startsWith("leader-election"));
	}

	@Test
	void aStopHandsOverAndACrashTellsNobody() {
		try (TestCluster cluster = bakery().start(3)) {
			TestReplica first = cluster.leader();
			first.stop();
			cluster.advance(Duration.ofSeconds(1));
			TestReplica second = cluster.leader();
			assertThat(this.book.lines).hasSize(4).contains(first + " SHUTDOWN").endsWith(second + " lit");

			this.book.lines.clear();
			second.crash();
			cluster.advance(Duration.ofSeconds(5));
			assertThat(cluster.findLeader()).as("a leader before the Lease has expired").isEmpty();
			cluster.awaitSettled();
			assertThat(cluster.replicas()).containsExactly(cluster.leader());
			assertThat(this.book.lines).containsExactly(second + " cold", cluster.leader() + " lit");
		}
	}

	@Test
	void aNightlyJobRunsOnceANightAndIsMadeUpAfterAnOutage() {
		try (TestCluster cluster = bakery("leader-election.on-lost=recover").start(2)) {
			cluster.advanceTo(BAKING.minusSeconds(30));
			cluster.awaitSettled();
			assertThat(this.book.batches).isEmpty();
			cluster.advanceTo(BAKING.plusSeconds(10));
			assertThat(this.book.batches).containsExactly(BAKING);

			cluster.leader().crash();
			cluster.awaitSettled();
			cluster.takeStoreAway();
			cluster.advance(Duration.ofHours(25));
			assertThat(cluster.findLeader()).isEmpty();
			assertThat(this.book.batches).containsExactly(BAKING);
			assertThat(cluster.replicas()
				.get(0)
				.bean(MeterRegistry.class)
				.get("leader.election.schedule.success.age")
				.timeGauge()
				.value(TimeUnit.HOURS)).isBetween(25.0, 26.0);

			cluster.bringStoreBack();
			cluster.awaitSettled();
			assertThat(this.book.batches).containsExactly(BAKING, BAKING.plus(Duration.ofDays(1)));
			assertThatIllegalArgumentException().isThrownBy(() -> cluster.advanceTo(BAKING));
		}
	}

	@Test
	void shardsLeaveAReplicaThatIsCutOffAndComeBack() {
		try (TestCluster cluster = bakery("leader-election.shards=12", "leader-election.on-lost=recover").start(3)) {
			assertThat(sizes(cluster)).isEqualTo("4 4 4");
			TestReplica owner = cluster.ownerOf("acme");
			owner.cutOff();
			cluster.awaitSettled();
			assertThat(cluster.ownerOf("acme")).isNotSameAs(owner);
			assertThat(sizes(cluster)).isEqualTo("0 6 6");

			owner.reconnect();
			cluster.add();
			cluster.awaitSettled();
			assertThat(sizes(cluster)).isEqualTo("3 3 3 3");
		}
	}

	@Test
	void aSlowLoadIsWaitedForAndACrashUnloadsNothing() {
		try (TestCluster cluster = TestCluster.of(Cellar.class)
			.withBean("book", this.book)
			.withProperties("spring.main.web-application-type=none", "leader-election.shards=1")
			.start(2)) {
			this.book.lines.clear();
			cluster.ownerOf("flour").crash();
			cluster.awaitSettled();
			assertThat(this.book.lines).containsExactly("loading", "loaded");
		}
	}

	private static String sizes(TestCluster cluster) {
		return cluster.replicas()
			.stream()
			.map((replica) -> Integer.toString(replica.bean(Shards.class).owned().size()))
			.sorted()
			.collect(Collectors.joining(" "));
	}

	@Test
	void workThatOutlivesItsTermFailsTheTest() {
		TestCluster cluster = bakery("leader-election.on-lost=rejoin").start(2);
		TestReplica first = cluster.leader();
		this.book.ovenMayStop.acquireUninterruptibly();
		first.cutOff();
		assertThatThrownBy(cluster::awaitSettled).isInstanceOf(AssertionError.class)
			.hasMessageContainingAll("Two replicas worked at once", first + " ran the task", "Oven");
		this.book.ovenMayStop.release();
		assertThatThrownBy(cluster::close).hasMessageContaining("Two replicas worked at once");
	}

	@ParameterizedTest
	@ValueSource(strings = { "exit", "recover" })
	void suchWorkEndsTheReplicaAndNotTheJvmWhereThatIsTheSetting(String onLost) {
		try (TestCluster cluster = bakery("leader-election.on-lost=" + onLost).start(2)) {
			TestReplica first = cluster.leader();
			this.book.ovenMayStop.acquireUninterruptibly();
			first.cutOff();
			cluster.awaitSettled();
			this.book.ovenMayStop.release();
			assertThat(first.isRunning()).isFalse();
			assertThat(cluster.leader()).isNotSameAs(first);
		}
	}

	@Test
	void eachReplicaServesOnPortsOfItsOwn() throws IOException {
		try (TestCluster cluster = bakery("spring.main.web-application-type=servlet", "management.server.port=1")
			.start(2)) {
			for (TestReplica replica : cluster.replicas()) {
				assertThat(orderAt(replica)).isEqualTo((replica == cluster.leader()) ? 200 : 503);
			}
		}
	}

	@Test
	void aLeaderWithShardsSeesAForwardedRequestAsTheClientSentIt() throws IOException {
		try (TestCluster cluster = bakery("spring.main.web-application-type=servlet", "leader-election.shards=2",
				"leader-election.forwarding.enabled=true")
			.start(2)) {
			for (TestReplica replica : cluster.replicas()) {
				assertThat(orderAt(replica)).isEqualTo(200);
			}
		}
	}

	private static int orderAt(TestReplica replica) throws IOException {
		HttpURLConnection order = (HttpURLConnection) replica.uri("/orders").toURL().openConnection();
		order.setRequestMethod("POST");
		int status = order.getResponseCode();
		order.disconnect();
		return status;
	}

	@Test
	void anApplicationWithoutAnElectionIsRefused() {
		assertThatIllegalStateException()
			.isThrownBy(
					() -> TestCluster.of(Bare.class).withProperties("spring.main.web-application-type=none").start(2))
			.withMessageContaining("has started no election");
	}

	@EnableAutoConfiguration
	static class Cellar {

		@Bean
		ShardState<String> stock(Bakery.Book book) {
			return ShardState.of((shard, term) -> {
				book.lines.add("loading");
				Thread.sleep(200);
				book.lines.add("loaded");
				return "flour";
			}, (stock) -> book.lines.add("unloaded"));
		}

	}

	static class Bare {

	}

}
