package io.leaderelection.jobs.rules.keyed;

import java.time.Instant;

import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Retries;
import org.jspecify.annotations.Nullable;

/**
 * The state of a key that its span does not describe. A key has at most one.
 *
 * @param covered the key has come this far once the run has ended
 * @param ordered whether an order asked for the attempt that is owed or running
 * @param again whether another order waits for the running attempt to end
 * @param redoUntil each due time up to this may have had its run, and is done again
 * @param then a run for another due time, which takes this one's place when it ends
 */
record OpenRun(long position, Kind kind, long due, long covered, AttemptCounts tries, boolean ordered, boolean again,
		long redoUntil, @Nullable OpenRun then) {

	static OpenRun of(long position, Kind kind, long due, long covered, long redoUntil) {
		return new OpenRun(position, kind, due, covered, AttemptCounts.NONE, false, false, redoUntil, null);
	}

	OpenRun with(AttemptCounts changed) {
		return new OpenRun(this.position, this.kind, this.due, this.covered, changed, this.ordered, this.again,
				this.redoUntil, this.then);
	}

	OpenRun as(Kind changed, long reached) {
		return new OpenRun(this.position, changed, this.due, reached, this.tries, this.ordered, this.again,
				this.redoUntil, this.then);
	}

	OpenRun withOrders(boolean forThisAttempt, boolean forTheNext) {
		return new OpenRun(this.position, this.kind, this.due, this.covered, this.tries, forThisAttempt, forTheNext,
				this.redoUntil, this.then);
	}

	OpenRun followedBy(@Nullable OpenRun other) {
		return new OpenRun(this.position, this.kind, this.due, this.covered, this.tries, this.ordered, this.again,
				this.redoUntil, other);
	}

	/** Takes on how far the key has come, which only the first of its runs knows. */
	OpenRun inPlaceOf(OpenRun first) {
		return new OpenRun(this.position, this.kind, this.due, first.covered, this.tries, this.ordered, this.again,
				first.redoUntil, this.then);
	}

	/** Without the run for this due time, if that is one of those that follow. */
	OpenRun less(long otherDue) {
		return (this.then == null) ? this
				: followedBy((this.then.due == otherDue) ? this.then.then : this.then.less(otherDue));
	}

	/** After an attempt with no result, whose repeat serves all orders. */
	OpenRun owedAgain(AttemptCounts changed) {
		return with(changed).withOrders(this.ordered || this.again, false);
	}

	/** Takes back the start of an attempt that has not begun. */
	OpenRun unannounced() {
		return this.tries.running() ? with(
				new AttemptCounts(this.tries.count() - 1, this.tries.failures(), this.tries.deaths(), false, null))
				: this;
	}

	boolean isOwed() {
		return this.kind == Kind.SCHEDULED || this.kind == Kind.EXTRA;
	}

	boolean isRedone() {
		return this.kind == Kind.SCHEDULED && this.due <= this.redoUntil;
	}

	boolean hasFailed() {
		return this.kind == Kind.FAILED || this.tries.failures() > 0 || (this.then != null && this.then.hasFailed());
	}

	boolean hasBeenTried() {
		return this.tries.failures() + this.tries.deaths() > 0;
	}

	/** Whether first attempts go before it. */
	boolean yields() {
		return !this.ordered && !this.tries.running()
				&& (this.tries.failures() > 0 || isRedone() || isOnItsLastChance());
	}

	/** Whether one more death would give it up. */
	boolean isOnItsLastChance() {
		return this.tries.deaths() == Retries.MOST_DEATHS - 1;
	}

	/** The key's schedule gives all that it owes, if it is followed from this time. */
	long owedAfter() {
		long own = switch (this.kind) {
			case SCHEDULED -> this.due - 1;
			case EXTRA, PLACE -> this.covered;
			case FAILED -> Sweep.NEVER;
		};
		return (this.then != null) ? Math.min(own, this.then.owedAfter()) : own;
	}

	/** The time by which its next attempt is late or not. */
	long nextAttempt() {
		Instant retryAt = this.tries.retryAt();
		return (retryAt != null) ? retryAt.toEpochMilli() : this.due;
	}

	/**
	 * When it may begin. Those whose start is stored already go first, and then orders.
	 */
	long readyAt() {
		if (this.tries.running()) {
			return -1;
		}
		return this.ordered ? 0 : nextAttempt();
	}

	enum Kind {

		/** A run for one of the key's due times. */
		SCHEDULED,

		/** A run for another time: an order's, or one of a former schedule. */
		EXTRA,

		/** No run. The key is behind its span, for lack of a schedule, or ahead of it. */
		PLACE,

		/** The key's last run has failed for good. */
		FAILED

	}

}
