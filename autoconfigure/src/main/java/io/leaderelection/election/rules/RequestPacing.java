package io.leaderelection.election.rules;

import java.util.Objects;
import java.util.OptionalLong;

import org.jspecify.annotations.Nullable;

/**
 * How requests have been faring: when the next may go, whether it must be a read, and
 * what to tell an operator.
 */
final class RequestPacing {

	private static final long SHORTEST_WAIT = Timings.SECOND / 20;

	private final Timings timings;

	private final long followerPause;

	private final boolean onlyReads;

	private final Failure noAnswer;

	private ElectionStatus.Access access = ElectionStatus.Access.PENDING;

	private long notBefore;

	private boolean mustRead = true;

	private @Nullable Request lastConflict;

	private @Nullable Failure failure;

	private boolean failedToWrite;

	private long failures;

	RequestPacing(ElectionSettings settings, long now) {
		this.timings = settings.timings();
		// Up to a fifth longer, so that followers return from an outage one by one.
		this.followerPause = this.timings.retryPeriod()
				+ this.timings.retryPeriod() / 500 * Math.floorMod(settings.identity().hashCode(), 100);
		this.onlyReads = settings.has(ElectionSettings.Option.NEVER_STANDS);
		this.noAnswer = new Failure(Failure.Kind.FAILED, settings.route() + " did not answer in time");
		this.notBefore = now;
	}

	/** A holder keeps half of its remaining time for another try on a new connection. */
	long patience(long remaining) {
		return Math.min(Math.max(remaining / 2, 10 * SHORTEST_WAIT), this.timings.requestTimeout() / 5 * 4);
	}

	Failure noAnswer() {
		return this.noAnswer;
	}

	/** An answer is late, and the next try need not wait for it. */
	void slow() {
		this.failure = this.noAnswer;
	}

	void succeeded(Request request) {
		this.mustRead = false;
		boolean write = request.kind() != Request.Kind.READ;
		if (write || this.onlyReads) {
			this.access = ElectionStatus.Access.PERMITTED;
		}
		if (write || !this.failedToWrite) {
			this.failure = null;
		}
	}

	/** The Lease has just been seen, which makes a read needless. */
	void refreshed(boolean anotherLeads) {
		this.mustRead = false;
		if (anotherLeads && this.access == ElectionStatus.Access.PERMITTED) {
			this.failure = null;
		}
	}

	/**
	 * Whether a conflict is an ordinary lost race, to be followed up at once. A second
	 * one on an unchanged record is not, and would otherwise spin.
	 */
	private boolean lostRace(Request request, boolean newerKnown) {
		this.access = ElectionStatus.Access.PERMITTED;
		this.mustRead = !newerKnown;
		boolean repeated = this.lastConflict != null && Objects.equals(this.lastConflict.base(), request.base());
		this.lastConflict = request;
		return !repeated;
	}

	/**
	 * Schedules the retry.
	 * @param known the latest record that was seen
	 * @param writeBy when a holder must have succeeded, or empty for a follower
	 */
	void failed(Request request, Failure failure, @Nullable LeaseRecord known, OptionalLong writeBy, long now) {
		if (failure.kind() == Failure.Kind.CONFLICT && lostRace(request, !Objects.equals(request.base(), known))) {
			return;
		}
		if (this.failure == null || request.kind() != Request.Kind.READ) {
			this.failedToWrite = request.kind() != Request.Kind.READ;
		}
		this.failure = failure;
		this.failures++;
		if (failure.kind() == Failure.Kind.REFUSED && this.access != ElectionStatus.Access.PERMITTED) {
			this.access = ElectionStatus.Access.REFUSED;
		}
		else if (this.access == ElectionStatus.Access.PENDING) {
			this.access = ElectionStatus.Access.UNKNOWN;
		}
		if (writeBy.isPresent()) {
			long remaining = Math.min(writeBy.getAsLong() - now, this.timings.longestRequest());
			long pause = Math.max(SHORTEST_WAIT, Math.min(this.timings.retryPeriod(), remaining / 4));
			this.notBefore = Math.max(request.sentAt() + pause, now + Math.min(failure.retryAfter(), remaining / 2));
		}
		else {
			this.notBefore = now
					+ Math.max(this.followerPause, Math.min(failure.retryAfter(), 2 * this.timings.watchSilence()));
		}
		// A renewal or release is simply repeated: if it did land, the conflict says so.
		this.mustRead |= request.kind() != Request.Kind.RENEW && request.kind() != Request.Kind.RELEASE;
	}

	void retryAt(long time) {
		this.notBefore = time;
	}

	long notBefore() {
		return this.notBefore;
	}

	boolean mustRead() {
		return this.mustRead;
	}

	ElectionStatus.Access access() {
		return this.access;
	}

	@Nullable Failure failure() {
		return this.failure;
	}

	long failures() {
		return this.failures;
	}

}
