package io.leaderelection.brokers;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import org.junit.jupiter.api.Test;

import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

/**
 * What also holds for listeners that have ids. The application has {@code orders}, which
 * is the task, {@code audit}, which is left to Spring, and {@code spare}, whose
 * auto-startup is off.
 */
abstract class ListenerContract extends BrokerContract {

	abstract Lifecycle registry(ApplicationContext replica);

	abstract Lifecycle container(ApplicationContext replica, String listener);

	String id(String listener) {
		return listener;
	}

	@Override
	LeaderTask task(ApplicationContext replica) {
		return LeaderTask.ofListener(id("orders"));
	}

	@Override
	Lifecycle consumer(ApplicationContext replica) {
		return container(replica, "orders");
	}

	@Test
	void aReplicaThatShutsDownKeepsTheLeaseUntilItsMessageIsDone() throws Exception {
		try (MockApiServer server = new MockApiServer()) {
			ConfigurableApplicationContext a = elect("a", server);
			beginSlowMessage(a);
			ConfigurableApplicationContext b = elect("b", server);
			assertThat(consumer(b).isRunning()).isFalse();
			assertThat(container(b, "audit").isRunning()).isTrue();
			b.stop();
			assertThat(container(b, "audit").isRunning()).isFalse();
			b.start();
			assertThat(consumer(b).isRunning()).isFalse();
			assertThat(container(b, "audit").isRunning()).isTrue();

			Lifecycle consumer = consumer(a);
			String identity = a.getBean(Leadership.class).identity();
			CompletableFuture<Void> closed = inBackground(a::close);
			await().until(() -> !consumer.isRunning());
			send(b, "1");
			Set<String> renewals = new HashSet<>();
			await().until(() -> {
				Lease lease = server.lease();
				assertThat(lease.getSpec().getHolderIdentity()).isEqualTo(identity);
				renewals.add(lease.getMetadata().getResourceVersion());
				return renewals.size() > 4;
			});
			this.journal.letGo.countDown();
			closed.join();
			awaitBegun("b 1");
			assertThat(this.journal.overlaps).isEmpty();
			b.close();
		}
	}

	private ConfigurableApplicationContext elect(String name, MockApiServer server) {
		return startWith(name,
				taskBean(this::task)
					.andThen((context) -> context.registerBean(KubernetesClient.class, server::newClient)),
				"leader-election.enabled=true");
	}

	@Test
	void aWholeRegistryCanBeTheTaskButForWhatTheUserLeftStopped() throws Exception {
		ApplicationContext replica = start("a", (context) -> LeaderTask.of(registry(context)));
		awaitRunning(replica);
		roles(replica).revoke();
		assertThat(container(replica, "audit").isRunning()).isFalse();
		roles(replica).grant();
		beginSlowMessage(replica);
		await().until(container(replica, "audit")::isRunning);
		assertThat(container(replica, "spare").isRunning()).isFalse();
		assertWaitsForTheMessage(replica, inBackground(roles(replica)::revoke));
	}

	@Test
	void anUnknownIdStopsStartup() {
		assertThatException().isThrownBy(() -> start("a", (context) -> LeaderTask.ofListener("order")))
			.withMessageContaining("LeaderTask.ofListener(\"order\") names no listener. The known ids are %s, %s, %s",
					id("audit"), id("orders"), id("spare"));
	}

}
