package io.leaderelection.brokers;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

import javax.sql.DataSource;

import io.leaderelection.LeaderTask;
import io.leaderelection.recipes.Postgres;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.DisallowConcurrentExecution;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.listeners.JobListenerSupport;
import org.quartz.listeners.TriggerListenerSupport;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.scheduling.quartz.SchedulerFactoryBean;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

/**
 * A message is a job that fires once. There is one worker, and the store is PostgreSQL.
 */
@Tag("slow")
class QuartzTests extends ComponentContract {

	private static final String QUARTZ = "spring.quartz.properties.org.quartz.";

	private static final String QUICK_CHECKS = QUARTZ + "jobStore.clusterCheckinInterval=500";

	private static Postgres postgres;

	private static DataSource database;

	private boolean inMemory;

	@BeforeAll
	static void startDatabase() throws Exception {
		postgres = new Postgres();
		database = postgres.start();
		new ResourceDatabasePopulator(new ClassPathResource("org/quartz/impl/jdbcjobstore/tables_postgres.sql"))
			.execute(database);
	}

	@AfterAll
	static void stopDatabase() throws Exception {
		if (postgres != null) {
			postgres.close();
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { Journal.FRAGILE, Journal.SLOW })
	void theNextLeaderGetsTheRunThatALossInterrupted(String message) throws Exception {
		assertALossGivesBack(message);
	}

	@Test
	void theNextLeaderRepeatsNoRunAndMakesUpForOneThatWasMissed() throws Exception {
		ApplicationContext replica = start("a", this::task);
		send(replica, "1");
		awaitBegun("a 1");
		roles(replica).revoke();
		send(replica, "2");
		start("b", this::task);
		awaitBegun("b 2");
		assertThat(this.journal.begun).containsExactly("a 1", "b 2");
	}

	@Test
	@Tag("long")
	void aJobRunsAgainAfterTheLeaderWasKilledInIt() throws Exception {
		ApplicationContext replica = start("a", this::task, QUICK_CHECKS);
		awaitRunning(replica);
		roles(replica).revoke();
		replica.getBean(Scheduler.class)
			.scheduleJob(JobBuilder.newJob(HandleAlone.class).build(),
					TriggerBuilder.newTrigger()
						.usingJobData("message", Journal.SLOW)
						.withSchedule(SimpleScheduleBuilder.repeatSecondlyForever())
						.build());
		DriverManagerDataSource source = (DriverManagerDataSource) database;
		Process other = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
				"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", System.getProperty("java.class.path"),
				QuartzTests.class.getName(), source.getUrl(), source.getUsername(), source.getPassword(), this.queue)
			.redirectErrorStream(true)
			.redirectOutput(new File("target/killed-quartz.log"))
			.start();
		try {
			await().atMost(Duration.ofSeconds(70))
				.pollInterval(Duration.ofMillis(200))
				.until(() -> new JdbcTemplate(database).queryForList(
						"select instance_name from qrtz_fired_triggers where state = 'EXECUTING' and sched_name = ?",
						String.class, this.queue), List.of("b")::equals);
		}
		finally {
			other.destroyForcibly().waitFor();
		}
		assertThat(this.journal.begun).isEmpty();
		roles(replica).grant();
		awaitBegun("a slow");
	}

	/** The replica that is killed. */
	public static void main(String[] arguments) {
		database = new DriverManagerDataSource(arguments[0], arguments[1], arguments[2]);
		QuartzTests tests = new QuartzTests();
		tests.start("b", tests::task, QUICK_CHECKS, "spring.quartz.scheduler-name=" + arguments[3]);
	}

	@ParameterizedTest
	@ValueSource(strings = { QUARTZ + "jobStore.isClustered=false", QUARTZ + "scheduler.instanceId=NON_CLUSTERED" })
	void aStoreThatIsNotClusteredStopsStartup(String setting) {
		assertThatException().isThrownBy(() -> start("a", this::task, setting))
			.withMessageContainingAll("only in a cluster", "isClustered=true", "instanceId=AUTO");
	}

	@Test
	void soDoesOneInMemory() {
		this.inMemory = true;
		assertThatException().isThrownBy(() -> start("a", this::task)).withMessageContaining("job-store-type=jdbc");
	}

	@Test
	void aPausedJobStaysPaused() throws Exception {
		ApplicationContext replica = start("a", this::task);
		roles(replica).revoke();
		send(replica, "paused");
		replica.getBean(Scheduler.class).pauseJob(new JobKey("paused"));
		send(replica, "1");
		roles(replica).grant();
		awaitBegun("a 1");
		assertThat(this.journal.begun).containsExactly("a 1");
	}

	@Test
	void aStartupDelayDoesNotStartItAfterTheTerm() throws Exception {
		ApplicationContext replica = start("a", this::task, "spring.quartz.startup-delay=1h");
		send(replica, "1");
		awaitBegun("a 1");
	}

	@ParameterizedTest
	@ValueSource(strings = { "vetoes", "throws before", "throws after" })
	void aHandoverEndsThoughAnotherListener(String fault) throws Exception {
		ApplicationContext replica = start("a", this::task);
		awaitRunning(replica);
		Scheduler scheduler = replica.getBean(Scheduler.class);
		scheduler.getListenerManager().addTriggerListener(new TriggerListenerSupport() {

			@Override
			public String getName() {
				return "faulty";
			}

			@Override
			public boolean vetoJobExecution(Trigger trigger, JobExecutionContext run) {
				QuartzTests.this.journal.begun.add("fired");
				return fault.equals("vetoes");
			}

		});
		scheduler.getListenerManager().addJobListener(new JobListenerSupport() {

			@Override
			public String getName() {
				return "faulty";
			}

			@Override
			public void jobToBeExecuted(JobExecutionContext run) {
				Assert.state(!fault.equals("throws before"), "pretended");
			}

			@Override
			public void jobWasExecuted(JobExecutionContext run, JobExecutionException failure) {
				throw new IllegalStateException("pretended");
			}

		});
		send(replica, "1");
		awaitBegun("fired");
		assertThat(inBackground(roles(replica)::revoke)).succeedsWithin(Duration.ofSeconds(20));
	}

	@Override
	Class<? extends Application> application() {
		return Jobs.class;
	}

	@Override
	String autoConfigurations() {
		return "\\.QuartzAutoConfiguration";
	}

	@Override
	List<String> properties() {
		return this.inMemory ? List.of() : List.of("jdbc=true", "spring.quartz.scheduler-name=" + this.queue,
				QUARTZ + "threadPool.threadCount=1", QUARTZ + "jobStore.isClustered=true",
				QUARTZ + "scheduler.instanceId=${leader-election.identity}", QUARTZ + "scheduler.idleWaitTime=1000",
				QUARTZ + "jobStore.driverDelegateClass=org.quartz.impl.jdbcjobstore.PostgreSQLDelegate");
	}

	@Override
	LeaderTask task(ApplicationContext replica) {
		return LeaderTask.of(consumer(replica));
	}

	@Override
	Lifecycle consumer(ApplicationContext replica) {
		return replica.getBean(SchedulerFactoryBean.class);
	}

	@Override
	void send(ApplicationContext replica, String message) throws SchedulerException {
		replica.getBean(Scheduler.class)
			.scheduleJob(JobBuilder.newJob(Handle.class).withIdentity(message).build(),
					TriggerBuilder.newTrigger().usingJobData("message", message).build());
	}

	static class Jobs extends Application {

		// Boot's own wiring for this is in different modules in versions 3 and 4.
		@Bean
		@ConditionalOnProperty("jdbc")
		static BeanPostProcessor store() {
			return new BeanPostProcessor() {
				@Override
				public Object postProcessBeforeInitialization(Object bean, String name) {
					if (bean instanceof SchedulerFactoryBean factory) {
						factory.setDataSource(database);
					}
					return bean;
				}
			};
		}

		@Autowired
		void listen(Scheduler scheduler, Journal journal) throws SchedulerException {
			scheduler.getListenerManager().addJobListener(new JobListenerSupport() {

				@Override
				public String getName() {
					return "own";
				}

				@Override
				public void jobToBeExecuted(JobExecutionContext run) {
					journal.ownHookCalls.incrementAndGet();
				}

			});
		}

	}

	@DisallowConcurrentExecution
	public static class HandleAlone extends Handle {

	}

	public static class Handle implements Job {

		@Autowired
		private Jobs application;

		@Override
		public void execute(JobExecutionContext run) {
			this.application.handle(run.getMergedJobDataMap().getString("message"));
		}

	}

}
