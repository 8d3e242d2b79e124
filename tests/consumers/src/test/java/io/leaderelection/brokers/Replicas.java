package io.leaderelection.brokers;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.leaderelection.LeaderTask;
import io.leaderelection.TestLeadership;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/**
 * Starts a test's replicas. Unless a test turns the election on, each leads until
 * {@link TestLeadership} says otherwise.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class Replicas {

	/** The containers' shutdown time-out, in milliseconds. */
	static final int IMPATIENT = 100;

	private static final List<String> AUTO_CONFIGURATIONS = ImportCandidates.load(AutoConfiguration.class, null)
		.getCandidates();

	final Journal journal = new Journal();

	final String queue = "orders-" + UUID.randomUUID();

	private final List<ConfigurableApplicationContext> replicas = new ArrayList<>();

	abstract Class<? extends Application> application();

	/** A pattern, since their packages differ between Boot 3 and 4. */
	abstract String autoConfigurations();

	List<String> properties() {
		return List.of();
	}

	@AfterEach
	void closeReplicas() {
		this.journal.letGo.countDown();
		this.replicas.forEach(ConfigurableApplicationContext::close);
	}

	ConfigurableApplicationContext start(String name, Function<ApplicationContext, LeaderTask> task,
			String... properties) {
		return startWith(name, taskBean(task), properties);
	}

	static Consumer<GenericApplicationContext> taskBean(Function<ApplicationContext, LeaderTask> task) {
		return (context) -> context.registerBean("consumer", LeaderTask.class, () -> task.apply(context));
	}

	ConfigurableApplicationContext startWith(String name, Consumer<GenericApplicationContext> beans,
			String... properties) {
		String unused = AUTO_CONFIGURATIONS.stream()
			.filter((each) -> !each.matches(".*(leaderelection|\\.context\\.|" + autoConfigurations() + ").*"))
			.collect(Collectors.joining(","));
		ConfigurableApplicationContext replica = new SpringApplicationBuilder(application())
			.web(WebApplicationType.NONE)
			.registerShutdownHook(false)
			.properties("spring.application.name=app", "spring.main.banner-mode=off", "leader-election.enabled=false",
					"leader-election.identity=" + name, "leader-election.retry-period=100ms",
					"leader-election.on-lost=rejoin", "queue=" + this.queue, "spring.autoconfigure.exclude=" + unused)
			.properties(properties().toArray(String[]::new))
			.properties(properties)
			.initializers((GenericApplicationContext context) -> {
				context.registerBean(Journal.class, () -> this.journal);
				beans.accept(context);
			})
			.run();
		this.replicas.add(replica);
		return replica;
	}

	static TestLeadership roles(ApplicationContext replica) {
		return replica.getBean(TestLeadership.class);
	}

	void awaitBegun(String... messages) {
		await().until(() -> this.journal.begun, (begun) -> begun.containsAll(List.of(messages)));
	}

	static CompletableFuture<Void> inBackground(Runnable change) {
		return CompletableFuture.runAsync(change, (task) -> new Thread(task).start());
	}

	static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(10));
	}

}
