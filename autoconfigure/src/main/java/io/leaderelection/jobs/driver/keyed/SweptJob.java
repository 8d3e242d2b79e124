package io.leaderelection.jobs.driver.keyed;

import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

import io.leaderelection.jobs.driver.JobRunner;
import io.leaderelection.jobs.rules.keyed.Key;

/**
 * A job with a schedule for each key, ready to be run in any term.
 */
public record SweptJob(JobRunner runner, int concurrency, Duration refreshEvery, KeySource keys) {

	String name() {
		return this.runner.name();
	}

	/** The application's keys, and the thread that reads them. */
	public interface KeySource {

		/** Does something later, on that thread. */
		void afterOnReader(Duration delay, Runnable action);

		/** Drops what has not begun. */
		void rest();

		/** Gives the wanted keys, by position. */
		List<Key> read(LongPredicate wanted, Consumer<Throwable> problems) throws Throwable;

	}

}
