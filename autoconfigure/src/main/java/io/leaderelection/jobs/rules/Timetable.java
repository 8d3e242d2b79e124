package io.leaderelection.jobs.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;

import org.jspecify.annotations.Nullable;

/**
 * When a job is due.
 */
public sealed interface Timetable {

	/**
	 * Due times that do not depend on the runs.
	 *
	 * @param after gives the first due time that is later than its argument
	 * @param catchUpWithin {@code null} if no run is ever too late
	 */
	record Calendar(UnaryOperator<Instant> after, @Nullable Duration catchUpWithin) implements Timetable {
	}

	/** Due times that count from the last run. */
	sealed interface Interval extends Timetable {

		Duration length();

		/** How long a new job waits for its first run. */
		Duration initialDelay();

	}

	/** Counts from the end of the last run. */
	record FixedDelay(Duration length, Duration initialDelay) implements Interval {
	}

	/** Counts from the due time of the last run. */
	record FixedRate(Duration length, Duration initialDelay) implements Interval {
	}

}
