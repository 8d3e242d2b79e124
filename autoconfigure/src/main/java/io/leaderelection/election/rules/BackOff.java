package io.leaderelection.election.rules;

/**
 * A wait that doubles with each failure, and starts over once all has gone well for a
 * while. Times are in nanoseconds.
 */
public final class BackOff {

	private static final long FORGIVEN_AFTER = 60 * Timings.SECOND;

	private final long first;

	private final long longest;

	private long latest;

	public BackOff(long first, long longest) {
		this.first = first;
		this.longest = longest;
	}

	/**
	 * Counts a failure.
	 * @param wellFor how long all had gone well before it
	 */
	public synchronized long next(long wellFor) {
		long doubled = (wellFor > Math.max(FORGIVEN_AFTER, this.longest)) ? 0 : 2 * this.latest;
		this.latest = Math.min(Math.max(this.first, doubled), this.longest);
		return this.latest;
	}

}
