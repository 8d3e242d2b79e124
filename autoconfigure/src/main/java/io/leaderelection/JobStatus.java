package io.leaderelection;

import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * How a job stands, whichever replica runs it. For a {@link KeyedJob}, each field is
 * about the key that is the latest or the most pressing.
 *
 * @param name the job's name
 * @param state what it is doing
 * @param paused whether it is paused, even if a run is still in progress
 * @param lastRun when the last run that has ended was due
 * @param lastSuccess when a run last returned
 * @param nextRun when the oldest run that has not ended is due, or its retry;
 * {@code null} until a leader has seen the job, or if it has no key
 * @param attempts how many that run has had, or the last one if it has not been started
 * @param lastError the class of the latest error, even if a run has succeeded since. With
 * {@code leader-election.store-error-messages}, the start of its text.
 * @param lastErrorAt when that was
 * @param failedKeys how many keys await a retry, or have had their last run fail
 */
public record JobStatus(String name, State state, boolean paused, @Nullable Instant lastRun,
		@Nullable Instant lastSuccess, @Nullable Instant nextRun, int attempts, @Nullable String lastError,
		@Nullable Instant lastErrorAt, int failedKeys) {

	/**
	 * What a job is doing.
	 */
	public enum State {

		/** It waits for its next due time, or for a leader. */
		WAITING,

		/** An attempt has begun, and no end of it is recorded. */
		RUNNING,

		/** An attempt has failed, and the run waits for its next. */
		RETRYING,

		/** It waits to be resumed. */
		PAUSED

	}

}
