package io.leaderelection.queue.rules;

import io.leaderelection.election.rules.Timings;

/**
 * A key whose last run threw. Times are in nanoseconds.
 *
 * @param since when it was due for the first of these runs
 */
public record FailingKey(String key, int inARow, long since, String error) {

	private static final long FIRST_DELAY = Timings.SECOND / 10;

	private static final long LONGEST_DELAY = 5 * 60 * Timings.SECOND;

	/** From the failure to the retry. */
	public long delay() {
		return (long) Math.min(Math.scalb((double) FIRST_DELAY, this.inARow - 1), LONGEST_DELAY);
	}

}
