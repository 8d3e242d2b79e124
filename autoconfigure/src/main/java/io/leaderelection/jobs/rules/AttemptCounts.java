package io.leaderelection.jobs.rules;

import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * The attempts at one run, on whichever replicas. One that was handed over does not
 * count.
 *
 * @param count how many have begun
 * @param failures how many threw or timed out
 * @param deaths how many of the latest, in a row, never came to a recorded end
 * @param running whether the latest has no recorded end yet
 * @param retryAt when the next may begin
 */
public record AttemptCounts(int count, int failures, int deaths, boolean running, @Nullable Instant retryAt) {

	public static final AttemptCounts NONE = new AttemptCounts(0, 0, 0, false, null);

	public AttemptCounts begun() {
		return new AttemptCounts(this.count + 1, this.failures, this.deaths, true, null);
	}

	public AttemptCounts handedOver() {
		return new AttemptCounts(this.count - 1, this.failures, 0, false, null);
	}

	AttemptCounts failed() {
		return new AttemptCounts(this.count, this.failures + 1, 0, false, null);
	}

	public AttemptCounts died() {
		return new AttemptCounts(this.count, this.failures, this.deaths + 1, false, null);
	}

	/** Whether the run is to be given up. */
	public boolean hasDiedTooOften() {
		return this.deaths >= Retries.MOST_DEATHS;
	}

	public AttemptCounts waitingUntil(Instant time) {
		return new AttemptCounts(this.count, this.failures, this.deaths, false, time);
	}

}
