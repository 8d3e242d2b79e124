package io.leaderelection.recipes;

import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

import javax.sql.DataSource;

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
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.support.TransactionCallback;
import org.springframework.transaction.support.TransactionTemplate;

import static io.leaderelection.recipes.Pause.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Replicas with a real election and a real database. Each has its own way to the mock API
 * server, so that one can be cut off.
 */
@Tag("slow")
class OutboxRelayTests {

	@AutoClose
	private static Postgres postgres;

	private static DataSource database;

	private final JdbcClient db = JdbcClient.create(database);

	private final KubernetesCrudDispatcher cluster = new KubernetesCrudDispatcher();

	private final List<KubernetesMockServer> routes = new ArrayList<>();

	private final List<ConfigurableApplicationContext> replicas = new ArrayList<>();

	private final List<String> sent = new CopyOnWriteArrayList<>();

	private final Pause pause = new Pause();

	@BeforeAll
	static void startDatabase() throws Exception {
		postgres = new Postgres();
		database = postgres.start();
	}

	@BeforeEach
	void createTablesAndLease() {
		this.db.sql("DROP TABLE IF EXISTS outbox, outbox_fence").update();
		new ResourceDatabasePopulator(new ClassPathResource("recipes/outbox.sql")).execute(database);
		// The mock, unlike a real server, does not create on a PUT.
		try (KubernetesClient client = client(newRoute())) {
			client.resource(
					new LeaseBuilder().withNewMetadata().withName("app").endMetadata().withNewSpec().endSpec().build())
				.create();
		}
	}

	@AfterEach
	void stopAll() {
		this.pause.end();
		this.replicas.forEach(ConfigurableApplicationContext::close);
		this.routes.forEach(KubernetesMockServer::destroy);
	}

	@Test
	void aFormerLeadersLateWriteIsRefused() {
		KubernetesMockServer routeOfA = newRoute();
		Delayed transactionsOfA = new Delayed();
		start(routeOfA, transactionsOfA, (payload) -> this.sent.add("a " + payload));
		add("1");
		await().until(() -> outbox().isEmpty());

		transactionsOfA.delaying = true;
		this.pause.awaitReached();
		this.routes.remove(routeOfA);
		routeOfA.destroy();
		add("2");
		ConfigurableApplicationContext b = start(newRoute(), transactions(),
				(payload) -> this.sent.add("b " + payload));
		await().until(() -> outbox().isEmpty());
		// With no relay running, only the fence keeps the former leader from the next
		// row.
		b.close();
		add("3");

		this.pause.end();
		await().until(transactionsOfA.outcome::isDone);
		assertThat(this.sent).containsExactly("a 1", "b 2");
		assertThat(outbox()).containsExactly("3");
		assertThat(transactionsOfA.outcome.join()).startsWith("A later leader has taken over");
	}

	@Test
	void aMessageThatTheBrokerRefusesIsSentAgainInItsPlace() {
		List.of("1", "2", "3").forEach(this::add);
		AtomicBoolean refused = new AtomicBoolean();
		start(newRoute(), transactions(), (payload) -> {
			if (payload.equals("2") && !refused.getAndSet(true)) {
				throw new IllegalStateException("The broker is down");
			}
			this.sent.add(payload);
		});
		await().until(() -> outbox().isEmpty());
		assertThat(this.sent).containsExactly("1", "2", "3");
	}

	private void add(String payload) {
		this.db.sql("INSERT INTO outbox (payload) VALUES (?)").param(payload).update();
	}

	private List<String> outbox() {
		return this.db.sql("SELECT payload FROM outbox").query(String.class).list();
	}

	private ConfigurableApplicationContext start(KubernetesMockServer route, TransactionTemplate transactions,
			Broker broker) {
		// With on-lost=exit, the loss would halt this JVM.
		ConfigurableApplicationContext replica = new SpringApplicationBuilder(Application.class, OutboxRelay.class)
			.web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.properties("spring.application.name=app", "spring.main.banner-mode=off", "leader-election.enabled=true",
					"leader-election.lease-duration=3s", "leader-election.renew-deadline=2s",
					"leader-election.retry-period=200ms", "leader-election.on-lost=rejoin")
			.initializers((GenericApplicationContext context) -> {
				context.registerBean(KubernetesClient.class, () -> client(route));
				context.registerBean(TransactionTemplate.class, () -> transactions);
				context.registerBean(JdbcClient.class, () -> this.db);
				context.registerBean(Broker.class, () -> broker);
			})
			.run();
		this.replicas.add(replica);
		return replica;
	}

	private KubernetesMockServer newRoute() {
		KubernetesMockServer route = new KubernetesMockServer(new Context(), new MockWebServer(), new HashMap<>(),
				this.cluster, false);
		route.init(InetAddress.getLoopbackAddress(), 0);
		this.routes.add(route);
		return route;
	}

	private static KubernetesClient client(KubernetesMockServer route) {
		return new KubernetesClientBuilder().withHttpClientFactory(new JdkHttpClientFactory())
			.withConfig(new ConfigBuilder(Config.empty()).withMasterUrl("http://127.0.0.1:" + route.getPort())
				.withNamespace("test")
				.build())
			.build();
	}

	private static TransactionTemplate transactions() {
		return new TransactionTemplate(new DataSourceTransactionManager(database));
	}

	/** Holds a transaction back after the relay has checked its term. */
	private final class Delayed extends TransactionTemplate {

		final CompletableFuture<String> outcome = new CompletableFuture<>();

		volatile boolean delaying;

		Delayed() {
			super(new DataSourceTransactionManager(database));
		}

		@Override
		public <T> T execute(TransactionCallback<T> action) {
			if (!this.delaying) {
				return super.execute(action);
			}
			OutboxRelayTests.this.pause.hold();
			try {
				T result = super.execute(action);
				this.outcome.complete("Committed");
				return result;
			}
			catch (RuntimeException ex) {
				this.outcome.complete(ex.getMessage());
				throw ex;
			}
		}

	}

	@ImportAutoConfiguration(LeaderElectionAutoConfiguration.class)
	static class Application {

	}

}
