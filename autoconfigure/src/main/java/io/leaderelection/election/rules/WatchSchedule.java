package io.leaderelection.election.rules;

import org.jspecify.annotations.Nullable;

/**
 * When to reopen the watch, and when to poll because it cannot be trusted. Only speed
 * depends on this, never safety.
 */
final class WatchSchedule {

	private final Timings timings;

	private long id;

	private boolean open;

	private boolean hasWorked;

	private @Nullable Failure refusal;

	private long reopenAt;

	private long pollAt;

	private long lastPollAt;

	WatchSchedule(Timings timings, long now) {
		this.timings = timings;
		this.reopenAt = now;
		this.pollAt = now;
		this.lastPollAt = now;
	}

	/** Notes a fresh reply, and says whether to open a new watch from its version. */
	boolean reopenAfterReply(long now) {
		this.lastPollAt = now;
		boolean reopen = now >= this.reopenAt;
		if (reopen) {
			this.id++;
			this.open = true;
			this.hasWorked = false;
			this.reopenAt = now + this.timings.watchSilence();
		}
		// A quarter more than the period, so that a working watch reports first.
		this.pollAt = Math.max(this.pollAt, now + this.timings.retryPeriod() * 5 / 4);
		return reopen;
	}

	void heard(long now) {
		this.hasWorked = true;
		this.refusal = null;
		this.pollAt = now + this.timings.watchSilence();
		this.reopenAt = this.pollAt;
	}

	void broke(Failure failure, long now) {
		this.refusal = (failure.kind() == Failure.Kind.REFUSED) ? failure : null;
		this.open = false;
		this.pollAt = Math.max(now, this.lastPollAt + this.timings.retryPeriod());
		if (this.hasWorked) {
			this.reopenAt = now;
		}
	}

	boolean isCurrent(long watchId) {
		return this.open && watchId == this.id;
	}

	@Nullable Failure refusal() {
		return this.refusal;
	}

	long id() {
		return this.id;
	}

	long pollAt() {
		return this.pollAt;
	}

}
