package io.leaderelection.brokers;

import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.LifecycleAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.support.GenericApplicationContext;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

/**
 * Two replicas, as two contexts, with the listener {@code orders} as a leader task and
 * the listener {@code audit} left to Spring. Auto-startup is on for both.
 */
abstract class ListenerContract {

	final Journal journal = new Journal();

	final String queue = "orders-" + UUID.randomUUID();

	private final KubernetesMockServer server = new KubernetesMockServer(new Context(), new MockWebServer(),
			new HashMap<>(), new KubernetesCrudDispatcher(), false);

	private final List<ConfigurableApplicationContext> replicas = new ArrayList<>();

	private KubernetesClient client;

	abstract Class<? extends WithJournal> application();

	abstract List<String> properties();

	abstract void send(ApplicationContext replica, String message);

	abstract Lifecycle registry(ApplicationContext replica);

	abstract Lifecycle container(ApplicationContext replica, String id);

	@BeforeEach
	void startApiServer() {
		this.server.init(InetAddress.getLoopbackAddress(), 0);
		this.client = newClient();
		// The mock, unlike a real server, does not create on a PUT.
		this.client
			.resource(
					new LeaseBuilder().withNewMetadata().withName("app").endMetadata().withNewSpec().endSpec().build())
			.create();
	}

	@AfterEach
	void stopAll() {
		this.journal.letGo.complete(null);
		this.replicas.forEach(ConfigurableApplicationContext::close);
		this.client.close();
		this.server.destroy();
	}

	@Test
	void aHandoverWaitsForTheMessageInProgress() {
		ConfigurableApplicationContext a = start("a", (context) -> LeaderTask.ofListener("orders"));
		beginSlowMessage(a);
		ConfigurableApplicationContext b = start("b", (context) -> LeaderTask.ofListener("orders"));
		assertThat(container(b, "orders").isRunning()).isFalse();
		assertThat(container(b, "audit").isRunning()).isTrue();
		b.stop();
		assertThat(container(b, "audit").isRunning()).isFalse();
		b.start();
		assertThat(container(b, "orders").isRunning()).isFalse();
		assertThat(container(b, "audit").isRunning()).isTrue();

		a.getBean(Leadership.class).stepDown();
		await().until(() -> !container(a, "orders").isRunning());
		List.of("1", "2", "3").forEach((message) -> send(b, message));
		assertKeepsTheLease(a);
		this.journal.letGo.complete(null);
		await().until(() -> this.journal.begun.size() >= 4);
		assertThat(this.journal.begun).containsExactlyInAnyOrder("a slow", "b 1", "b 2", "b 3");
		assertThat(this.journal.overlaps).isEmpty();
	}

	@Test
	void soDoesAShutdown() {
		ConfigurableApplicationContext a = start("a", (context) -> LeaderTask.ofListener("orders"));
		beginSlowMessage(a);
		Leadership leadership = a.getBean(Leadership.class);
		CompletableFuture<Void> closed = CompletableFuture.runAsync(a::close, (close) -> new Thread(close).start());
		await().until(() -> !leadership.isLeader());
		assertKeepsTheLease(leadership);
		this.journal.letGo.complete(null);
		closed.join();
		assertThat(lease().getSpec().getHolderIdentity()).isNullOrEmpty();
	}

	@Test
	void aContainerThatIsStoppedRestartsOnceItsMessageIsDone() {
		ConfigurableApplicationContext a = start("a",
				(context) -> LeaderTask.restarting(LeaderTask.ofListener("orders")));
		beginSlowMessage(a);
		Term term = a.getBean(Leadership.class).currentTerm().orElseThrow();
		SmartLifecycle container = (SmartLifecycle) container(a, "orders");
		container.stop(() -> {
		});
		await().until(() -> !container.isRunning());
		assertKeepsTheLease(a);
		assertThat(container.isRunning()).isFalse();
		this.journal.letGo.complete(null);
		await().until(container::isRunning);
		send(a, "1");
		await().until(() -> this.journal.begun.contains("a 1"));
		assertThat(term.shouldContinue()).isTrue();
	}

	@Test
	void aWholeRegistryCanBeTheTask() {
		ConfigurableApplicationContext a = start("a", (context) -> LeaderTask.of(registry(context)),
				"leader-election.candidate=false");
		assertThat(container(a, "orders").isRunning()).isFalse();
		assertThat(container(a, "audit").isRunning()).isFalse();
		ConfigurableApplicationContext b = start("b", (context) -> LeaderTask.of(registry(context)));
		await().until(() -> container(b, "orders").isRunning() && container(b, "audit").isRunning());
	}

	@Test
	void aListenerCanFollowAKeyWhoseMoveWaitsForTheMessageInProgress() {
		ConfigurableApplicationContext a = startWith("a",
				(context) -> context.registerBean(Shards.Registration.class,
						() -> context.getBean(Shards.class).run("orders", LeaderTask.ofListener("orders"))),
				"leader-election.enabled=false", "leader-election.shards=4");
		TestLeadership roles = a.getBean(TestLeadership.class);
		beginSlowMessage(a);
		CompletableFuture<Void> moved = CompletableFuture.runAsync(() -> roles.revoke("orders"),
				(move) -> new Thread(move).start());
		await().until(() -> !container(a, "orders").isRunning());
		send(a, "1");
		await().during(Duration.ofMillis(800)).until(() -> !moved.isDone());
		this.journal.letGo.complete(null);
		moved.join();
		assertThat(a.getBean(Leadership.class).isLeader()).isTrue();
		assertThat(container(a, "audit").isRunning()).isTrue();
		assertThat(this.journal.begun).containsExactly("a slow");

		roles.grant("orders");
		await().until(() -> this.journal.begun.contains("a 1"));
	}

	@Test
	void anUnknownIdStopsStartup() {
		assertThatException().isThrownBy(() -> start("a", (context) -> LeaderTask.ofListener("order")))
			.withMessageContaining(
					"LeaderTask.ofListener(\"order\") names no listener. The known ids are audit, orders");
	}

	void beginSlowMessage(ApplicationContext replica) {
		await().until(container(replica, "orders")::isRunning);
		send(replica, Journal.SLOW);
		await().until(() -> !this.journal.begun.isEmpty());
	}

	private void assertKeepsTheLease(ApplicationContext replica) {
		assertKeepsTheLease(replica.getBean(Leadership.class));
	}

	/** For several times the containers' shutdown timeout. */
	private void assertKeepsTheLease(Leadership replica) {
		Set<String> versions = new HashSet<>();
		await().until(() -> {
			Lease lease = lease();
			assertThat(lease.getSpec().getHolderIdentity()).isEqualTo(replica.identity());
			versions.add(lease.getMetadata().getResourceVersion());
			return versions.size() > 8;
		});
	}

	private Lease lease() {
		return this.client.leases().withName("app").get();
	}

	ConfigurableApplicationContext start(String name, Function<ApplicationContext, LeaderTask> task,
			String... properties) {
		return startWith(name,
				(context) -> context.registerBean("consumer", LeaderTask.class, () -> task.apply(context)), properties);
	}

	private ConfigurableApplicationContext startWith(String name, Consumer<GenericApplicationContext> beans,
			String... properties) {
		ConfigurableApplicationContext replica = new SpringApplicationBuilder(application())
			.web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.properties("spring.application.name=app", "spring.main.banner-mode=off", "leader-election.enabled=true",
					"leader-election.identity=" + name, "leader-election.retry-period=100ms",
					"leader-election.on-lost=rejoin", "queue=" + this.queue)
			.properties(properties().toArray(String[]::new))
			.properties(properties)
			.initializers((GenericApplicationContext context) -> {
				context.registerBean(KubernetesClient.class, this::newClient);
				context.registerBean(Journal.class, () -> this.journal);
				beans.accept(context);
			})
			.run();
		this.replicas.add(replica);
		return replica;
	}

	private KubernetesClient newClient() {
		return new KubernetesClientBuilder().withHttpClientFactory(new JdkHttpClientFactory())
			.withConfig(new ConfigBuilder(Config.empty()).withMasterUrl("http://127.0.0.1:" + this.server.getPort())
				.withNamespace("test")
				.build())
			.build();
	}

	static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(20));
	}

	@ImportAutoConfiguration({ LeaderElectionAutoConfiguration.class, LifecycleAutoConfiguration.class })
	abstract static class WithJournal {

		@Autowired
		private Journal journal;

		@Value("${leader-election.identity}")
		private String replica;

		void handle(String message) {
			this.journal.handle(this.replica, message);
		}

	}

}
