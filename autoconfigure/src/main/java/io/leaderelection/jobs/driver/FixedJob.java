package io.leaderelection.jobs.driver;

import java.time.Duration;

import io.leaderelection.jobs.rules.JobRules;
import org.jspecify.annotations.Nullable;

/**
 * A job with one schedule, ready to be run in any term.
 *
 * @param timeout for each attempt
 */
public record FixedJob(JobRunner runner, JobRules rules, @Nullable Duration timeout) {

	String name() {
		return this.runner.name();
	}

}
