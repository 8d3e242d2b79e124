package io.leaderelection.jobs.rules;

import java.util.function.LongUnaryOperator;

/**
 * Bounds what a job owes when it makes up each missed time.
 */
public final class Backlog {

	/** So many of the latest due times are made up. */
	public static final int MOST = 1000;

	private Backlog() {
	}

	/**
	 * The due time to go on with. All times are in epoch milliseconds.
	 * @param after gives the first due time that is later than its argument
	 */
	public static long oldestKept(LongUnaryOperator after, long firstOwed, long now) {
		if (fits(after, firstOwed, now)) {
			return firstOwed;
		}
		// By halves, since years of a frequent schedule are too many times to count.
		long tooEarly = firstOwed - 1;
		long lateEnough = now;
		while (lateEnough - tooEarly > 1) {
			long middle = tooEarly + (lateEnough - tooEarly) / 2;
			if (fits(after, after.applyAsLong(middle), now)) {
				lateEnough = middle;
			}
			else {
				tooEarly = middle;
			}
		}
		return after.applyAsLong(lateEnough);
	}

	private static boolean fits(LongUnaryOperator after, long first, long now) {
		long due = first;
		for (int count = 0; count < MOST && due <= now; count++) {
			due = after.applyAsLong(due);
		}
		return due > now;
	}

}
