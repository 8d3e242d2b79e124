package io.leaderelection.jobs.rules;

import java.time.Instant;

import org.jspecify.annotations.Nullable;

/**
 * How far a job has come, on whichever replicas.
 *
 * @param next the oldest due time whose run has not ended
 * @param unfinished that run, once it has been started
 * @param held whether a leader has seen the job paused or off, and none since has not
 */
public record Progress(Instant next, @Nullable Unfinished unfinished, boolean held, History history) {

	/** The next due time of a job that has none. */
	public static final Instant NEVER = Instant.parse("9999-01-01T00:00:00Z");

	static Progress beginningAt(Instant first) {
		return new Progress(first, null, false, History.NONE);
	}

	Progress movedTo(Instant due) {
		return new Progress(due, null, this.held, this.history);
	}

	Progress with(Unfinished run) {
		return new Progress(this.next, run, this.held, this.history);
	}

	public Progress with(History changed) {
		return new Progress(this.next, this.unfinished, this.held, changed);
	}

	public Progress withHeld(boolean changed) {
		return new Progress(this.next, this.unfinished, changed, this.history);
	}

	public @Nullable Instant startedAt() {
		return (this.unfinished != null) ? this.unfinished.startedAt() : null;
	}

	public AttemptCounts tries() {
		return (this.unfinished != null) ? this.unfinished.tries() : AttemptCounts.NONE;
	}

	boolean isOrdered() {
		return this.unfinished != null && this.unfinished.ordered();
	}

	/** When the next attempt is due. */
	public Instant nextAttempt() {
		Instant retryAt = tries().retryAt();
		return (retryAt != null && retryAt.isAfter(this.next)) ? retryAt : this.next;
	}

	public @Nullable Run last() {
		return this.history.last();
	}

	public @Nullable Instant succeededAt() {
		return this.history.succeededAt();
	}

	/**
	 * A run that has been started and has not ended.
	 *
	 * @param startedAt it stands for every due time up to this
	 * @param ordered whether an order asked for the attempt that is owed
	 */
	public record Unfinished(Instant startedAt, AttemptCounts tries, boolean ordered) {

		Unfinished with(AttemptCounts changed) {
			return new Unfinished(this.startedAt, changed, this.ordered);
		}

	}

	/**
	 * What has become of earlier runs.
	 *
	 * @param last the latest run that ended, in whatever way
	 * @param succeededAt when a run last returned
	 * @param givenUpAt when a run was last given up for its deaths
	 */
	public record History(@Nullable Run last, @Nullable Instant succeededAt, @Nullable Fault fault,
			@Nullable Instant givenUpAt) {

		public static final History NONE = new History(null, null, null, null);

		public History ended(Run run) {
			return new History(run, this.succeededAt, this.fault, this.givenUpAt);
		}

		public History succeeded(Instant time) {
			return new History(this.last, time, this.fault, this.givenUpAt);
		}

		public History failed(Fault latest) {
			return new History(this.last, this.succeededAt, latest, this.givenUpAt);
		}

		public History givenUp(Instant time) {
			return new History(this.last, this.succeededAt, this.fault, time);
		}

	}

	public record Run(Instant due, Instant endedAt, int attempts) {
	}

}
