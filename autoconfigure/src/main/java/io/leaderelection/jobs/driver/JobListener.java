package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.time.Instant;

import io.leaderelection.jobs.rules.RunOrder;
import org.jspecify.annotations.Nullable;

/**
 * Hears what is unusual in a job's life. It is never called under a lock. A fixed job has
 * no key, and a keyed one has no single next time.
 */
public interface JobListener {

	/** No progress is stored, or none that can be used. */
	default void begins(@Nullable Instant next, boolean discarded) {
	}

	/** A clock that was ahead has made the progress, and the job waits for it. */
	default void waitsForClock(Instant until) {
	}

	default void paused() {
	}

	default void resumed(@Nullable Instant next) {
	}

	default void ordered(Instant due) {
	}

	/** An order is dropped without a run. */
	default void refused(RunOrder order, String reason) {
	}

	/** A run begins that also stands for the later due times up to {@code until}. */
	default void merged(@Nullable String key, Instant due, Instant until) {
	}

	/** The keys could not be read. */
	default void troubled(Throwable problem) {
	}

	/** Some keys have no usable schedule. It is told again only if that changes. */
	default void cannotSchedule(String problem) {
	}

	/** There were keys, and the answer has none. */
	default void doubtsEmptiness(Duration length) {
	}

	/**
	 * A run was owed for a key that has gone.
	 * @param key {@code null} if only its last owner knew it
	 */
	default void dropped(@Nullable String key, Instant due) {
	}

	/**
	 * The last owner had no room to list what it owed, so some keys go back to a time.
	 */
	default void redoes(Instant after) {
	}

	/** Writes no longer carry the progress. */
	default void notStored() {
	}

	/** A run starts for a time that came before this term. */
	default void catchesUp(Attempt attempt) {
	}

	/** It is too late for this due time, and for any others before the next. */
	default void skipped(@Nullable String key, Instant due, @Nullable Instant next) {
	}

	/** Called on another thread than the attempt's. */
	default void timedOut(Attempt attempt, Duration timeout) {
	}

	/**
	 * An attempt threw or timed out.
	 * @param retryAt {@code null} if it was the run's last
	 */
	default void failed(Attempt attempt, Throwable failure, @Nullable Instant retryAt) {
	}

	/** The run stays owed, even if the attempt has failed too. */
	default void cutShort(Attempt attempt, @Nullable Throwable failure) {
	}

	/** A run has died too often in a row. */
	default void givenUp(@Nullable String key, Instant due, @Nullable Instant next) {
	}

}
