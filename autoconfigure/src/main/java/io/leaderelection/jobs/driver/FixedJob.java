package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

import io.leaderelection.jobs.rules.JobRules;
import org.jspecify.annotations.Nullable;

/**
 * A job with one schedule, ready to be run in any term.
 *
 * @param timeout for each attempt
 * @param afterStartup runs an action once the application is ready for the job
 * @param wasLeftOut whether a lock kept the latest attempt from the job's method
 */
public record FixedJob(JobRunner runner, JobRules rules, @Nullable Duration timeout, Executor afterStartup,
		BooleanSupplier wasLeftOut) {

	String name() {
		return this.runner.name();
	}

}
