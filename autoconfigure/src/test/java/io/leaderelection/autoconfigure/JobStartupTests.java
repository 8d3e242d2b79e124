package io.leaderelection.autoconfigure;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

import io.leaderelection.KeyedJob;
import io.leaderelection.LeaderJobs;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.Schedule;
import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import org.junit.jupiter.api.Test;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Jobs beside the application's runners.
 */
class JobStartupTests {

	private final List<String> events = new CopyOnWriteArrayList<>();

	@Test
	void noJobRunsOrIsAskedForItsKeysBeforeTheRunnersHaveReturned() {
		try (ConfigurableApplicationContext context = start((starting) -> {
			Election election = starting.getBean(Election.class);
			await().until(() -> election.notes().containsKey("job/fixed"));
			long version = election.lease().version();
			await().until(() -> election.lease().version() >= version + 3);
			this.events.add("seeded");
		})) {
			await().until(() -> this.events.containsAll(List.of("fixed", "keyed")));
			assertThat(this.events).startsWith("seeded");
		}
	}

	@Test
	void aRunnerCanWaitForWhatItHasOrdered() {
		start((starting) -> {
			starting.getBean(LeaderJobs.class).runNow("fixed").join();
			await().until(() -> this.events.contains("fixed"));
			assertThat(this.events).containsOnly("fixed");
			starting.getBean(LeaderJobs.class).runNow("keyed", "acme").join();
			await().until(() -> this.events.contains("keyed"));
		}).close();
	}

	@Test
	void aContextThatNeverCallsItsRunnersDoesNotWaitForThem() {
		Contexts.off()
			.withBean(ApplicationRunner.class, () -> (arguments) -> this.events.add("seeded"))
			.withBean("keyed", Jobs.class, () -> new Jobs(this.events))
			.run((context) -> await().until(() -> this.events.containsAll(List.of("fixed", "keyed"))));
	}

	private ConfigurableApplicationContext start(Consumer<ApplicationContext> runner) {
		SpringApplication application = new SpringApplication(LeaderElectionAutoConfiguration.class);
		application.setWebApplicationType(WebApplicationType.NONE);
		application.addInitializers((GenericApplicationContext context) -> {
			context.registerBean(ApplicationRunner.class, () -> (arguments) -> runner.accept(context));
			context.registerBean("keyed", Jobs.class, () -> new Jobs(this.events));
		});
		return application.run("--leader-election.enabled=false", "--leader-election.retry-period=100ms");
	}

	static class Jobs implements KeyedJob {

		private final List<String> events;

		Jobs(List<String> events) {
			this.events = events;
		}

		@LeaderScheduled(name = "fixed", fixedDelay = "1d")
		void fixed() {
			this.events.add("fixed");
		}

		@Override
		public Map<String, Schedule> schedules() {
			this.events.add("keys");
			return Map.of("acme", Schedule.every(Duration.ofMillis(100)));
		}

		@Override
		public void run(String key, Instant due, Term term) {
			this.events.add("keyed");
		}

	}

}
