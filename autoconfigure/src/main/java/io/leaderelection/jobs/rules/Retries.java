package io.leaderelection.jobs.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Whether a run is tried again, and when.
 *
 * @param count how many failures of one run are followed by another attempt
 */
public record Retries(int count, Duration firstDelay) {

	public static final Retries NONE = new Retries(0, Duration.ofSeconds(10));

	/** So many deaths in a row end a run, or it would kill each leader in turn. */
	public static final int MOST_DEATHS = 3;

	private static final Duration LONGEST_DELAY = Duration.ofHours(1);

	/**
	 * Counts a failure. Empty if that ends the run, and otherwise with a retry's time.
	 */
	public Optional<AttemptCounts> afterFailure(AttemptCounts running, Instant now) {
		AttemptCounts tries = running.failed();
		return (tries.failures() <= this.count) ? Optional.of(tries.waitingUntil(now.plus(delayAfter(tries))))
				: Optional.empty();
	}

	/** Has a run that has just been found dead wait, if it is to. */
	public AttemptCounts afterDeath(AttemptCounts dead, Instant now) {
		Duration delay = delayAfter(dead);
		return (delay.isZero() || dead.hasDiedTooOften()) ? dead : dead.waitingUntil(now.plus(delay));
	}

	/** One death is most often no fault of the run's, so its repeat does not wait. */
	Duration delayAfter(AttemptCounts tries) {
		if (tries.deaths() == 1) {
			return Duration.ZERO;
		}
		Duration delay = this.firstDelay;
		for (int i = 1; i < tries.failures() && delay.compareTo(LONGEST_DELAY) < 0; i++) {
			Duration doubled = delay.multipliedBy(2);
			delay = (doubled.compareTo(LONGEST_DELAY) < 0) ? doubled : LONGEST_DELAY;
		}
		return delay;
	}

}
