package io.leaderelection.autoconfigure;

import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.leaderelection.Leadership;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.guard.async.ReactorThreadTracker;
import org.awaitility.core.ConditionFactory;
import reactor.core.scheduler.Schedulers;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.test.util.ReflectionTestUtils;

/**
 * Application contexts with the starter, on a stub API server or with the election off.
 */
final class Contexts {

	/** Ends a broken test. Mutation testing shortens it. */
	static final long PATIENCE_SECONDS = Long.getLong("await.seconds", 30);

	/** Longer than any wait, so that only the work's own end can finish a drain. */
	static final String LONG_DRAIN = "leader-election.drain-timeout=" + (PATIENCE_SECONDS + 2) + "s";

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

	/** Undoes what lasts for a whole JVM, and returns what says that it is back. */
	static BooleanSupplier removeReactorHook() {
		String hook = ReactorThreadTracker.class.getName();
		Schedulers.resetOnScheduleHook(hook);
		return () -> ((Map<?, ?>) ReflectionTestUtils.getField(Schedulers.class, "onScheduleHooks")).containsKey(hook);
	}

	static ConditionFactory await() {
		return org.awaitility.Awaitility.await()
			.atMost(Duration.ofSeconds(PATIENCE_SECONDS))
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
