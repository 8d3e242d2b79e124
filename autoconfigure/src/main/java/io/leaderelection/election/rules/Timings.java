package io.leaderelection.election.rules;

import java.time.Duration;

/**
 * The election's timings in nanoseconds, and the waits that follow from them.
 */
public record Timings(long leaseDuration, long renewDeadline, long retryPeriod, long drainTimeout) {

	public static final long SECOND = 1_000_000_000L;

	/** The default renew deadline. */
	private static final long USUAL_DEADLINE = 10 * SECOND;

	public Timings {
		if (retryPeriod <= 0 || renewDeadline <= retryPeriod || leaseDuration <= renewDeadline
				|| leaseDuration % SECOND != 0) {
			throw new IllegalArgumentException(
					"Timings must be 0 < retry period < renew deadline < lease duration in whole seconds");
		}
	}

	public static Timings of(Duration leaseDuration, Duration renewDeadline, Duration retryPeriod,
			Duration drainTimeout) {
		return new Timings(leaseDuration.toNanos(), renewDeadline.toNanos(), retryPeriod.toNanos(),
				drainTimeout.toNanos());
	}

	public int leaseDurationSeconds() {
		return Math.toIntExact(this.leaseDuration / SECOND);
	}

	/**
	 * The longest that any answer is waited for. A long Lease is there to outlast an
	 * outage, so it does not lengthen this, or any other wait that follows from it.
	 */
	public long longestRequest() {
		return Math.min(this.renewDeadline, Math.max(USUAL_DEADLINE, 5 * this.retryPeriod));
	}

	/**
	 * The longest wait for a follower's request, and for a release with all its retries.
	 */
	public long requestTimeout() {
		return longestRequest() / 2;
	}

	/**
	 * How long work has to stop after a missed renew deadline. The rest of the margin is
	 * for the halt itself, and for a successor whose clock runs fast.
	 */
	long windDown() {
		return (this.leaseDuration - this.renewDeadline) / 4 * 3;
	}

	/** How long work has to stop when no margin protects it. */
	public long lastMoment() {
		return Math.min(SECOND, windDown());
	}

	/** A watch that reports nothing for this long is not trusted. */
	public long watchSilence() {
		return Math.max(Math.min(this.leaseDuration / 2, USUAL_DEADLINE / 4 * 3), 2 * this.retryPeriod);
	}

	/**
	 * The head start others get after a step-down. client-go polls at up to 2.2 periods.
	 */
	public long headStart() {
		return 3 * this.retryPeriod;
	}

}
