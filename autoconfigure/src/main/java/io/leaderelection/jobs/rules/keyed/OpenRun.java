package io.leaderelection.jobs.rules.keyed;

import java.time.Instant;

import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Retries;

/**
 * A run that a sweep has reached, and that has not ended. A key has at most one.
 *
 * @param covered it stands for each of its key's due times up to this
 * @param ordered whether an order asked for the attempt that is owed or running
 * @param again whether another order waits for the running attempt to end
 */
record OpenRun(long position, long due, long covered, AttemptCounts tries, boolean ordered, boolean again) {

	/**
	 * In place of a due time: it only keeps the place of a key with no usable schedule.
	 */
	static final long PARKED = 0;

	static OpenRun of(long position, long due, long covered) {
		return new OpenRun(position, due, covered, AttemptCounts.NONE, false, false);
	}

	OpenRun with(AttemptCounts changed) {
		return new OpenRun(this.position, this.due, this.covered, changed, this.ordered, this.again);
	}

	OpenRun withOrders(boolean forThisAttempt, boolean forTheNext) {
		return new OpenRun(this.position, this.due, this.covered, this.tries, forThisAttempt, forTheNext);
	}

	/** After an attempt with no result, whose repeat serves all orders. */
	OpenRun owedAgain(AttemptCounts changed) {
		return with(changed).withOrders(this.ordered || this.again, false);
	}

	boolean isParked() {
		return this.due == PARKED;
	}

	boolean hasBeenTried() {
		return this.tries.failures() + this.tries.deaths() > 0;
	}

	/** Whether one more death would give it up. */
	boolean isOnItsLastChance() {
		return this.tries.deaths() == Retries.MOST_DEATHS - 1;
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

}
