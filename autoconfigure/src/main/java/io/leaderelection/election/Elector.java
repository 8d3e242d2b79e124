package io.leaderelection.election;

import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;

import org.jspecify.annotations.Nullable;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.ElectionStatus.Access;
import io.leaderelection.election.ElectionStatus.Phase;
import io.leaderelection.election.Request.Kind;

import static io.leaderelection.election.Timings.NEVER;

/**
 * One replica's side of the election.
 * <p>
 * Safety rests on two waits. A holder leads until the renew deadline after it
 * <em>sent</em> its last successful compare-and-set write. Everyone else waits the longer
 * lease duration after they <em>saw</em> that write ({@link LeaseView}), unless the
 * holder has released the Lease or is proven dead.
 * <p>
 * Not thread-safe. The driver calls {@link #advance} after every input, and again at the
 * time it returns.
 */
public final class Elector {

	private final String identity;

	private final Timings timings;

	private final boolean rejoins;

	private final LongSupplier clock;

	private final ElectorActions actions;

	private final LeaseView view;

	private final WatchSchedule watch;

	private final Attempts attempts;

	private Phase phase = Phase.FOLLOWING;

	private @Nullable Request inFlight;

	private long serial;

	/** Present from the grant until the term's work has stopped. */
	private @Nullable LeaseTerm term;

	private long heldUntil;

	private long renewAt;

	private long workStopsBy = NEVER;

	private long releaseBy;

	private long permittedUntil = NEVER;

	private long backOff;

	private long headStartUntil;

	private long backOffUntil;

	private boolean lost;

	private boolean workOverdue;

	private boolean stopping;

	private @Nullable ContainerRef container;

	/**
	 * Creates a follower.
	 * @param identity a name that no other process has, or ever had
	 * @param rejoins whether to stand again after losing a term
	 * @param clock read by terms alone; the rules use the time they are given
	 */
	public Elector(String identity, Timings timings, boolean rejoins, LongSupplier clock, ElectorActions actions) {
		this.identity = identity;
		this.timings = timings;
		this.rejoins = rejoins;
		this.clock = clock;
		this.actions = actions;
		this.view = new LeaseView(identity, timings.leaseDuration());
		this.watch = new WatchSchedule(timings);
		this.attempts = new Attempts(timings, identity);
	}

	/**
	 * Does whatever is due.
	 * @return when to call again at the latest
	 */
	public long advance(long now) {
		expire(now);
		if (this.inFlight != null && now >= this.inFlight.deadline()) {
			replied(this.inFlight, new Failure(Failure.Kind.FAILED, "The API server did not answer in time"), now);
		}
		if (this.phase == Phase.RELEASING && (now >= this.releaseBy || isNothingToRelease())) {
			this.phase = Phase.FOLLOWING;
			this.headStartUntil = now + this.timings.headStart();
			this.backOffUntil = now + this.backOff;
		}
		if (this.stopping && (this.workOverdue || (this.phase == Phase.FOLLOWING && this.term == null))) {
			this.phase = Phase.STOPPED;
		}
		if (this.phase == Phase.STOPPED) {
			return NEVER;
		}
		if (this.inFlight == null && now >= nextRequestAt()) {
			send(nextRequestKind(now), now);
		}
		long requestDue = (this.inFlight != null) ? this.inFlight.deadline() : nextRequestAt();
		return Math.min(Math.min(requestDue, this.workStopsBy), phaseEndsAt());
	}

	private void expire(long now) {
		if (isHolding() && now >= phaseEndsAt()) {
			lose((now >= this.heldUntil) ? "the Lease was not renewed within the renew deadline"
					: "the ConfigMap lock is no longer held", now);
		}
		if (now >= this.permittedUntil) {
			this.permittedUntil = 0;
		}
		if (this.term != null && now >= this.workStopsBy) {
			// A holder goes on renewing, so that nobody starts beside the stuck work.
			this.workOverdue = true;
			this.workStopsBy = NEVER;
			this.term.end();
			this.actions.abortWork();
		}
	}

	private long phaseEndsAt() {
		if (isHolding()) {
			return Math.min(this.heldUntil, this.permittedUntil);
		}
		return (this.phase == Phase.RELEASING) ? this.releaseBy : NEVER;
	}

	private long nextRequestAt() {
		long due = 0;
		if (isHolding() && !this.attempts.mustRead()) {
			due = this.renewAt;
		}
		else if (this.phase == Phase.FOLLOWING && !this.attempts.mustRead()
				&& this.attempts.access() == Access.PERMITTED) {
			due = Math.min(standAt(), this.watch.pollAt());
		}
		return Math.max(due, this.attempts.notBefore());
	}

	private Kind nextRequestKind(long now) {
		if (this.attempts.mustRead()) {
			return Kind.READ;
		}
		if (isHolding()) {
			return Kind.RENEW;
		}
		if (this.phase == Phase.RELEASING) {
			return Kind.RELEASE;
		}
		if (now >= standAt()) {
			return Kind.ACQUIRE;
		}
		return (this.attempts.access() == Access.PERMITTED) ? Kind.READ : Kind.REHEARSE;
	}

	private long standAt() {
		if (this.term != null || isRetired() || this.permittedUntil == 0) {
			return NEVER;
		}
		return Math.max(this.view.freeAt(), Math.max(this.headStartUntil, this.backOffUntil));
	}

	private void send(Kind kind, long now) {
		long timeout = (this.phase == Phase.FOLLOWING) ? this.timings.requestTimeout()
				: this.attempts.holderTimeout(phaseEndsAt() - now);
		Signature signature = new Signature(this.identity, ++this.serial, this.container);
		this.inFlight = new Request(kind, this.view.lease(), signature, now,
				now + Math.min(timeout, this.timings.requestTimeout()));
		this.actions.send(this.inFlight);
	}

	/**
	 * Takes the outcome of a request. One that has already been given up on is ignored.
	 */
	public void replied(Request request, Reply reply, long now) {
		if (!request.equals(this.inFlight)) {
			return;
		}
		this.inFlight = null;
		expire(now);
		if (request.kind() == Kind.RENEW) {
			this.actions.renewed(now - request.sentAt(), reply instanceof Observation);
		}
		if (reply instanceof Observation seen) {
			succeeded(request, seen, now);
		}
		else if (reply instanceof Failure failure) {
			failed(request, failure, now);
		}
	}

	private void succeeded(Request request, Observation seen, long now) {
		this.attempts.succeeded(request);
		if (request.kind() == Kind.REHEARSE) {
			return;
		}
		observe(seen, request.sentAt(), now);
		if (request.kind() == Kind.ACQUIRE || request.kind() == Kind.RENEW) {
			written(request, seen.version(), now);
		}
		if (this.watch.reopenAfterReply(now)) {
			this.actions.watch(this.watch.id(), seen.version());
		}
	}

	private void written(Request request, long version, long now) {
		long validUntil = request.sentAt() + this.timings.renewDeadline();
		if (isHolding() && this.term != null) {
			if (!this.term.extend(validUntil) && !this.workOverdue) {
				lose("the Lease was renewed too late", now);
			}
		}
		else if (request.kind() == Kind.ACQUIRE && this.phase == Phase.FOLLOWING
				&& !this.view.wasDisplacedAfter(version) && now < Math.min(validUntil, this.permittedUntil)) {
			this.phase = Phase.LEADING;
			this.term = new LeaseTerm(version, validUntil, this.clock);
			this.actions.grant(this.term);
		}
		this.heldUntil = validUntil;
		boolean upToDate = this.view.namesSelf() && Objects.equals(request.signature().container(), this.container);
		this.renewAt = upToDate ? request.sentAt() + this.timings.retryPeriod() : now;
	}

	private void failed(Request request, Failure failure, long now) {
		boolean newerKnown = !Objects.equals(request.base(), this.view.lease());
		if (failure.kind() != Failure.Kind.CONFLICT || !this.attempts.lostRace(request, newerKnown)) {
			long remaining = (phaseEndsAt() == NEVER) ? 0 : phaseEndsAt() - now;
			this.attempts.failed(request, failure, remaining, now);
		}
	}

	/**
	 * Takes a report from a watch. A failure means that the watch has ended.
	 */
	public void watched(long watchId, Reply report, long now) {
		if (!this.watch.isCurrent(watchId)) {
			return;
		}
		if (report instanceof Observation seen) {
			this.watch.heard(now);
			observe(seen, -1, now);
		}
		else if (report instanceof Failure failure) {
			this.watch.broke(failure, now);
		}
	}

	private void observe(Observation seen, long askedAt, long now) {
		if (!this.view.accept(seen, askedAt, now)) {
			return;
		}
		this.attempts.refreshed(leader(now) != null && !isHolding());
		if (isHolding() && this.view.displacesSelf()) {
			lose("the Lease was taken away", now);
		}
		else if (isHolding() && !this.view.namesSelf()) {
			this.renewAt = now;
		}
		else if (this.view.holder() != null && !this.view.namesSelf()) {
			this.headStartUntil = 0;
		}
	}

	private void lose(String cause, long now) {
		Objects.requireNonNull(this.term).end();
		if (this.phase == Phase.LEADING) {
			this.workStopsBy = now + this.timings.drainTimeout();
			this.actions.revoke(Reason.LOST, cause);
		}
		this.phase = Phase.FOLLOWING;
		this.lost = !this.rejoins;
		this.actions.abortWork();
	}

	/**
	 * Begins a voluntary handover.
	 * @param backOff how long not to stand again, even if the successor goes away
	 */
	public void stepDown(long backOff, String cause, long now) {
		expire(now);
		if (this.phase == Phase.LEADING) {
			this.backOff = backOff;
			drain(Reason.STEPPED_DOWN, cause, now);
		}
	}

	/**
	 * Leaves the election for good. The phase becomes {@code STOPPED} in bounded time.
	 */
	public void shutDown(long now) {
		expire(now);
		if (this.phase == Phase.LEADING) {
			drain(Reason.SHUTDOWN, "the application is stopping", now);
		}
		else if (this.phase == Phase.FOLLOWING && this.term == null && !isRetired() && mayHaveUnusedClaim()) {
			beginRelease(now);
		}
		this.stopping = true;
	}

	private void drain(Reason reason, String cause, long now) {
		this.phase = Phase.DRAINING;
		this.workStopsBy = now + this.timings.drainTimeout();
		this.actions.revoke(reason, cause);
	}

	/**
	 * Takes the news that all work of the revoked term, listeners included, has ended.
	 */
	public void workStopped(long now) {
		expire(now);
		// The term ends before the release is sent, since a successor may start at once.
		Objects.requireNonNull(this.term).end();
		this.term = null;
		this.workStopsBy = NEVER;
		if (this.phase == Phase.DRAINING && this.workOverdue) {
			this.phase = Phase.FOLLOWING;
		}
		else if (this.phase == Phase.DRAINING) {
			beginRelease(now);
		}
	}

	private void beginRelease(long now) {
		this.phase = Phase.RELEASING;
		this.releaseBy = now + this.timings.requestTimeout();
		this.attempts.retryNow();
	}

	private boolean mayHaveUnusedClaim() {
		return this.view.isOwnWrite() || (this.inFlight != null && this.inFlight.kind() == Kind.ACQUIRE);
	}

	private boolean isNothingToRelease() {
		return this.inFlight == null && !this.attempts.mustRead() && !this.view.isOwnWrite();
	}

	/**
	 * Lets this replica lead only until a time, for a second lock that it must also hold.
	 * Zero withdraws the permission.
	 */
	public void permitUntil(long deadline) {
		this.permittedUntil = deadline;
	}

	/**
	 * Names the container this process runs in, for others to watch.
	 */
	public void runsIn(ContainerRef container) {
		if (!container.equals(this.container)) {
			this.container = container;
			this.renewAt = 0;
		}
	}

	/**
	 * Takes the exits that the holder's pod reports.
	 */
	public void containersExited(List<ContainerExit> exits) {
		this.view.noteExits(exits);
	}

	private boolean isHolding() {
		return this.phase == Phase.LEADING || this.phase == Phase.DRAINING;
	}

	private boolean isRetired() {
		return this.lost || this.workOverdue || this.stopping;
	}

	private @Nullable String leader(long now) {
		if (isHolding()) {
			return this.identity;
		}
		return (now < this.view.freeAt() && !this.view.namesSelf()) ? this.view.holder() : null;
	}

	private @Nullable Failure problem(long now) {
		if (this.attempts.failure() != null) {
			return this.attempts.failure();
		}
		if (!isHolding() && now < this.view.freeAt() && now - this.view.changedAt() > this.timings.leaseDuration()) {
			return new Failure(Failure.Kind.BLOCKED,
					"The Lease is not being renewed, but its holder asked others to wait "
							+ (this.view.freeAt() - this.view.changedAt()) / Timings.SECOND
							+ " s. If that holder is gone, set spec.holderIdentity to \"\" and spec.leaseDurationSeconds to 1"
							+ ((this.view.lease() == null) ? " in a new Lease, or restart this replica" : ""));
		}
		return this.watch.refusal();
	}

	public ElectionStatus status(long now) {
		boolean candidate = this.term != null || this.phase == Phase.RELEASING
				|| (!isRetired() && now >= Math.max(this.headStartUntil, this.backOffUntil));
		return new ElectionStatus(this.phase, this.attempts.access(), leader(now), this.view.holderContainer(),
				candidate, this.lost, this.workOverdue, this.view.renewedAt(), problem(now), this.attempts.failures(),
				this.watch.id());
	}

}
