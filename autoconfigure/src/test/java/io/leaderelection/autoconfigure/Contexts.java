package io.leaderelection.autoconfigure;

import java.time.Duration;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;

import io.leaderelection.Leadership;
import io.leaderelection.kubernetes.StubApiServer;

/**
 * Application contexts with the starter, on a stub API server or with the election off.
 */
final class Contexts {

	private Contexts() {
	}

	static ApplicationContextRunner off() {
		return new ApplicationContextRunner()
			.withConfiguration(AutoConfigurations.of(LeaderElectionAutoConfiguration.class,
					LeaderElectionActuatorAutoConfiguration.class))
			.withPropertyValues("leader-election.retry-period=100ms");
	}

	static ApplicationContextRunner on(StubApiServer server) {
		return off().withBean(KubernetesClient.class, () -> client(server))
			.withPropertyValues("leader-election.enabled=true", "spring.application.name=app",
					"leader-election.on-lost=rejoin", "leader-election.migrate-from-config-map=false");
	}

	static KubernetesClient client(StubApiServer server) {
		return new KubernetesClientBuilder().withConfig(server.config()).build();
	}

	static ConditionFactory await() {
		return org.awaitility.Awaitility.await()
			.atMost(Duration.ofSeconds(Long.getLong("await.seconds", 30)))
			.pollInterval(Duration.ofMillis(10));
	}

	static Leadership leader(ApplicationContext context) {
		Leadership leadership = context.getBean(Leadership.class);
		await().until(leadership::isLeader);
		return leadership;
	}

	static ApplicationContextInitializer<ConfigurableApplicationContext> listening(Class<?> type, Runnable listener) {
		return (context) -> context.addApplicationListener((event) -> {
			if (event instanceof PayloadApplicationEvent<?> wrapper && type.isInstance(wrapper.getPayload())) {
				listener.run();
			}
		});
	}

	/** Waits until the Lease has been written a few more times. */
	static void awaitRenewals(StubApiServer server) {
		long version = server.version();
		await().until(() -> server.version() >= version + 3);
	}

}
