package io.leaderelection.recipes;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

import javax.sql.DataSource;

import io.leaderelection.JobStatus;
import io.leaderelection.LeaderJobs;
import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.batch.core.Job;
import org.springframework.batch.core.configuration.annotation.EnableBatchProcessing;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.item.ExecutionContext;
import org.springframework.batch.repeat.RepeatStatus;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.transaction.PlatformTransactionManager;

import static io.leaderelection.recipes.Pause.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A leader that loses its Lease and its database in a step leaves the rows that a killed
 * one does.
 */
@Tag("slow")
class NightlyBatchTests {

	@Test
	void theNextTermGoesOnFromTheLastCommit() throws Exception {
		try (Postgres postgres = new Postgres()) {
			DataSource database = postgres.start();
			new ResourceDatabasePopulator(new ClassPathResource("org/springframework/batch/core/schema-postgresql.sql"))
				.execute(database);
			JdbcClient.StatementSpec executions = JdbcClient.create(database)
				.sql("SELECT status FROM batch_job_execution ORDER BY job_execution_id");
			Plug plug = new Plug(database);
			new ApplicationContextRunner()
				.withConfiguration(AutoConfigurations.of(LeaderElectionAutoConfiguration.class))
				.withPropertyValues("leader-election.enabled=false", "batch.cron=0 0 0 29 2 MON")
				.withBean("dataSource", DataSource.class, () -> plug)
				.withUserConfiguration(Import.class, NightlyBatch.class)
				.run((context) -> {
					Import batch = context.getBean(Import.class);
					LeaderJobs jobs = context.getBean(LeaderJobs.class);
					TestLeadership election = context.getBean(TestLeadership.class);
					jobs.runNow("batch").join();
					batch.pause.awaitReached();
					CompletableFuture<Void> lost = CompletableFuture.runAsync(election::lose);
					await().until(() -> !context.getBean(Leadership.class).isLeader());
					plug.pulled = true;
					batch.pause.end();
					lost.join();
					assertThat(executions.query(String.class).list()).containsExactly("STARTED");

					plug.pulled = false;
					election.grant();
					JobStatus done = await().until(() -> jobs.status().get(0), (job) -> job.lastSuccess() != null);
					assertThat(batch.pages).containsExactly(1, 2, 2, 3);

					Instant due = done.lastRun();
					context.getBean(NightlyBatch.class).run(due);
					assertThat(executions.query(String.class).list()).containsExactly("FAILED", "COMPLETED");
				});
		}
	}

	@EnableBatchProcessing
	static class Import {

		final List<Integer> pages = new CopyOnWriteArrayList<>();

		final Pause pause = new Pause();

		@Bean
		PlatformTransactionManager transactionManager(DataSource dataSource) {
			return new DataSourceTransactionManager(dataSource);
		}

		@Bean
		Job job(JobRepository repository, PlatformTransactionManager transactions) {
			return new JobBuilder("import", repository)
				.start(new StepBuilder("pages", repository)
					.tasklet((step, chunk) -> nextPage(step.getStepExecution().getExecutionContext()), transactions)
					.build())
				.build();
		}

		private RepeatStatus nextPage(ExecutionContext saved) {
			int page = saved.getInt("page", 0) + 1;
			this.pages.add(page);
			if (this.pages.size() == 2) {
				this.pause.hold();
				throw new IllegalStateException("killed");
			}
			saved.putInt("page", page);
			return RepeatStatus.continueIf(page < 3);
		}

	}

	static class Plug extends DelegatingDataSource {

		volatile boolean pulled;

		Plug(DataSource database) {
			super(database);
		}

		@Override
		public Connection getConnection() throws SQLException {
			if (this.pulled) {
				throw new SQLException("unplugged");
			}
			return super.getConnection();
		}

	}

}
