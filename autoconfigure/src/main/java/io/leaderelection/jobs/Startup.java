package io.leaderelection.jobs;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

import io.leaderelection.election.concurrent.Platform;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.core.Ordered;

/**
 * Holds one context's jobs back until its runners have returned, since those may prepare
 * the data that a run needs.
 */
final class Startup implements ApplicationListener<ApplicationReadyEvent>, Ordered {

	/** Some runners never return. */
	private static final Duration PATIENCE = Duration.ofMinutes(5);

	private static final Logger logger = LoggerFactory.getLogger(Startup.class);

	private final ApplicationContext context;

	private final CompletableFuture<@Nullable Void> over = new CompletableFuture<>();

	private final Map<String, CompletableFuture<@Nullable Void>> byJob = new ConcurrentHashMap<>();

	Startup(ApplicationContext context) {
		this.context = context;
	}

	/** Is told that the election starts, which is before any runner is called. */
	void begin(Platform platform) {
		if (!callsRunners()) {
			this.over.complete(null);
		}
		else if (!this.over.isDone()) {
			logger.info("Jobs wait until the application's runners have returned, for up to {} minutes",
					PATIENCE.toMinutes());
			// The timer outlives a context that is closed, and must not keep it.
			CompletableFuture<@Nullable Void> waiting = this.over;
			platform.after(PATIENCE.toNanos(), () -> endWait(waiting));
		}
	}

	private static void endWait(CompletableFuture<@Nullable Void> waiting) {
		if (waiting.complete(null)) {
			logger.warn("A runner has not returned in {} minutes, so jobs wait no longer", PATIENCE.toMinutes());
		}
	}

	/** Only {@code SpringApplication} calls them, and it leaves this bean. */
	private boolean callsRunners() {
		return this.context.containsLocalBean("springApplicationArguments")
				&& Stream.<Class<?>>of(ApplicationRunner.class, CommandLineRunner.class)
					.anyMatch((type) -> this.context.getBeanNamesForType(type).length > 0);
	}

	/** Runs a short action once the job may run, on whichever thread finds that out. */
	@SuppressWarnings("FutureReturnValueIgnored")
	Executor executorFor(String job) {
		CompletableFuture<Void> ready = this.over.runAfterEither(waiver(job), () -> {
		});
		return (action) -> {
			if (ready.isDone()) {
				action.run();
			}
			else {
				ready.thenRun(action);
			}
		};
	}

	/** For a job that is ordered to run, since the runner may be waiting for that. */
	void waive(String job) {
		waiver(job).complete(null);
	}

	private CompletableFuture<@Nullable Void> waiver(String job) {
		return this.byJob.computeIfAbsent(job, (first) -> new CompletableFuture<>());
	}

	@Override
	public void onApplicationEvent(ApplicationReadyEvent event) {
		// A child's events come here too.
		if (this.context.equals(event.getApplicationContext())) {
			this.over.complete(null);
		}
	}

	// The application's own listeners may wait for a run.
	@Override
	public int getOrder() {
		return HIGHEST_PRECEDENCE;
	}

}
