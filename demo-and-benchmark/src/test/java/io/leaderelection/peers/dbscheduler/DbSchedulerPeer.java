package io.leaderelection.peers.dbscheduler;

import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.task.helper.CustomTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import io.leaderelection.keyedrecorder.RunLog;

/**
 * db-scheduler with a task instance for each key. Its arguments are the database's URL
 * and, instead of running the scheduler, SQL to execute.
 */
public final class DbSchedulerPeer {

	private static final int THREADS = 4;

	private DbSchedulerPeer() {
	}

	public static void main(String[] args) throws Exception {
		HikariDataSource database = new HikariDataSource();
		database.setJdbcUrl(args[0]);
		if (args.length > 1) {
			try (database;
					Connection connection = database.getConnection();
					Statement statement = connection.createStatement()) {
				for (String sql : args[1].split(";")) {
					statement.execute(sql);
				}
			}
			return;
		}
		RunLog log = new RunLog();
		CustomTask<Void> task = Tasks.custom("job", Void.class).execute((instance, context) -> {
			Instant due = context.getExecution().executionTime;
			log.ran(instance.getId(), due);
			Duration period = instance.getId().startsWith(RunLog.PROBE) ? RunLog.PROBE_PERIOD : Duration.ofDays(1);
			return (complete, operations) -> operations.reschedule(complete, due.plus(period));
		});
		Scheduler.create(database, task)
			.threads(THREADS)
			.pollingInterval(Duration.ofSeconds(1))
			.pollUsingLockAndFetch(4, 20)
			.build()
			.start();
		System.out.println("Started");
		Thread.currentThread().join();
	}

}
