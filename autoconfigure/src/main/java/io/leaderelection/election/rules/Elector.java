package io.leaderelection.election.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.rules.ElectionStatus.Access;
import io.leaderelection.election.rules.Request.Kind;
import io.leaderelection.election.rules.State.Draining;
import io.leaderelection.election.rules.State.Following;
import io.leaderelection.election.rules.State.Holding;
import io.leaderelection.election.rules.State.Leading;
import io.leaderelection.election.rules.State.Lost;
import io.leaderelection.election.rules.State.Overdue;
import io.leaderelection.election.rules.State.Releasing;
import io.leaderelection.election.rules.State.Retired;
import io.leaderelection.election.rules.State.Stopped;
import org.jspecify.annotations.Nullable;

/**
 * One replica's side of the election: inputs go in by {@link #step}, and effects come
 * out.
 * <p>
 * Safety rests on two waits. A holder leads until the renew deadline after it
 * <em>sent</em> its last successful compare-and-set write. Everyone else waits the longer
 * lease duration after they <em>saw</em> that write ({@link LeaseView}), unless the
 * holder has released the Lease or is proven dead. The holder renews for as long as its
 * work runs, and if it cannot, that work must end between the two waits.
 * <p>
 * Not thread-safe.
 */
public final class Elector {

	private final ElectionSettings settings;

	private final Timings timings;

	private final LongSupplier clock;

	private final LeaseView view;

	private final Eligibility eligibility;

	private final WatchSchedule watch;

	private final RequestPacing pacing;

	private final PendingRequests unanswered = new PendingRequests();

	private final LeaseNotes notebook = new LeaseNotes();

	private final List<Effect> effects = new ArrayList<>();

	private State state;

	private boolean leaving;

	private boolean stopping;

	/**
	 * Creates a follower.
	 * @param clock read by terms alone; the rules use the time they are given
	 */
	public Elector(ElectionSettings settings, LongSupplier clock, long now) {
		this.settings = settings;
		this.timings = settings.timings();
		this.clock = clock;
		this.view = new LeaseView(settings, now);
		this.eligibility = new Eligibility(settings, now);
		this.watch = new WatchSchedule(this.timings, now);
		this.pacing = new RequestPacing(settings, now);
		this.state = new Following(now);
	}

	/**
	 * Takes the inputs, which may be none, and does whatever is due.
	 * @param now a time read after the last of the inputs arrived
	 */
	public Step step(List<Input> inputs, long now) {
		for (Input input : inputs) {
			expire(now);
			take(input, now);
		}
		expire(now);
		giveUpOnAnswers(now);
		settle(now);
		OptionalLong wakeAt = OptionalLong.empty();
		if (!(this.state instanceof Stopped)) {
			if (!this.unanswered.isAwaiting() && now >= nextRequestAt(now)) {
				send(nextRequestKind(now), now);
			}
			wakeAt = OptionalLong
				.of(OptionalTimes.earlier(this.unanswered.wakeAt(nextRequestAt(now)), stateChangesAt()));
		}
		Step step = new Step(List.copyOf(this.effects), status(now), wakeAt);
		this.effects.clear();
		return step;
	}

	/** Whether it has handed over, and will not stand again. */
	public boolean hasLeft() {
		return this.leaving
				&& (this.state instanceof Following || this.state instanceof Retired || this.state instanceof Stopped);
	}

	/** The latest notes that this replica has seen or made. */
	public Map<String, String> notes() {
		return this.notebook.notes();
	}

	/** The latest record that this replica has seen. */
	public @Nullable LeaseRecord lease() {
		return this.view.lease();
	}

	private void take(Input input, long now) {
		if (input instanceof Input.Replied replied) {
			replied(replied.request(), replied.reply(), now);
		}
		else if (input instanceof Input.Watched watched) {
			watched(watched.watchId(), watched.report(), now);
		}
		else if (input instanceof Input.StepDown stepDown) {
			stepDown(stepDown, now);
		}
		else if (input instanceof Input.ShutDown || input instanceof Input.Leave) {
			this.leaving = true;
			this.stopping |= input instanceof Input.ShutDown;
			leave(Reason.SHUTDOWN, "the application is stopping", now);
		}
		else if (input instanceof Input.Terminating) {
			if (this.eligibility.beginTerminating()) {
				leave(Reason.SHUTDOWN, "its pod is being deleted", now);
			}
		}
		else if (input instanceof Input.Withdraw withdraw) {
			this.eligibility.setWithdrawn(true);
			leave(Reason.STEPPED_DOWN, withdraw.cause(), now);
		}
		else if (input instanceof Input.Stand) {
			this.eligibility.setWithdrawn(false);
		}
		else if (input instanceof Input.WorkStopped) {
			workStopped(now);
		}
		else if (input instanceof Input.Permitted permitted) {
			this.eligibility.permitUntil(permitted.until());
		}
		else if (input instanceof Input.PermitWithdrawn) {
			this.eligibility.permitUntil(now);
		}
		else if (input instanceof Input.Readiness readiness) {
			this.eligibility.setReady(readiness.ready());
		}
		else if (input instanceof Input.Ability ability) {
			this.eligibility.setAble(ability.able());
		}
		else if (input instanceof Input.RunsIn runsIn) {
			this.eligibility.runsIn(runsIn.container(), now);
		}
		else if (input instanceof Input.Noted noted) {
			if (holds(noted.term())) {
				this.notebook.take(noted);
			}
		}
		else if (input instanceof Input.WriteNow wanted) {
			if (holds(wanted.term())) {
				this.notebook.hurry();
			}
		}
		else {
			this.view.noteExits(((Input.ContainersExited) input).exits());
		}
	}

	private boolean holds(Term term) {
		return this.state instanceof Holding holding && holding.term().equals(term);
	}

	// The ends of a term

	private void expire(long now) {
		if (this.state instanceof Holding holding && now >= validUntil(holding.lastWrite())) {
			lose(holding, "the Lease was not renewed within the renew deadline", false, now);
		}
		if (this.state instanceof Holding holding && now >= heldUntil(holding.lastWrite())) {
			lose(holding, "the ConfigMap lock is no longer held", true, now);
		}
		if (this.state instanceof Draining draining && now >= draining.overdueAt()) {
			draining.term().timeOut();
			this.state = new Overdue(draining.term(), draining.lastWrite());
			this.effects.add(new Effect.Interrupt(Urgency.OVERDUE));
		}
		if (this.state instanceof Lost lost && OptionalTimes.hasCome(lost.overdueAt(), now)) {
			this.state = new Lost(OptionalLong.empty(), lost.haltAt());
			this.effects.add(new Effect.Interrupt(Urgency.OVERDUE));
		}
	}

	private void lose(Holding holding, String cause, boolean displaced, long now) {
		holding.term().end();
		OptionalLong overdueAt = OptionalLong.empty();
		if (holding instanceof Leading) {
			overdueAt = OptionalLong.of(now + this.timings.drainTimeout());
			this.effects.add(new Effect.Revoke(Reason.LOST, cause));
		}
		else if (holding instanceof Draining draining) {
			overdueAt = OptionalLong.of(draining.overdueAt());
		}
		this.effects.add(new Effect.Interrupt(Urgency.LOSS));
		this.state = new Lost(overdueAt, this.settings.afterLoss().halts()
				? OptionalLong.of(haltAt(holding.lastWrite(), displaced, now)) : OptionalLong.empty());
	}

	/**
	 * Work gets most of the margin between the two waits. If that is gone already, as
	 * after a pause, or a successor need not wait for it, the work gets only a moment.
	 */
	private long haltAt(Request lastWrite, boolean displaced, long now) {
		long planned = validUntil(lastWrite) + this.timings.windDown();
		long soon = now + this.timings.lastMoment();
		return (displaced || now >= planned) ? soon : planned;
	}

	private void stepDown(Input.StepDown stepDown, long now) {
		if (this.state instanceof Leading leading && leading.term().equals(stepDown.term())) {
			this.eligibility.backOffUntil(now + stepDown.backOff());
			drain(leading, Reason.STEPPED_DOWN, stepDown.cause(), now);
		}
	}

	private void leave(Reason reason, String cause, long now) {
		if (this.state instanceof Leading leading) {
			drain(leading, reason, cause, now);
		}
		else if (this.state instanceof Following && (this.view.isOwnWrite()
				|| this.unanswered.find((request) -> request.kind() == Kind.ACQUIRE) != null)) {
			beginRelease(now);
		}
	}

	private void drain(Leading leading, Reason reason, String cause, long now) {
		leading.term().beginDrain();
		this.state = new Draining(leading.term(), leading.lastWrite(), now + this.timings.drainTimeout());
		this.effects.add(new Effect.Revoke(reason, cause));
		this.effects.add(new Effect.Interrupt(Urgency.DRAIN));
	}

	private void workStopped(long now) {
		if (this.state instanceof Holding holding) {
			// Before the release is sent, since a successor may start at once.
			holding.term().end();
			beginRelease(now);
		}
		else {
			this.state = this.settings.afterLoss().rejoins() ? new Following(now) : new Retired();
		}
	}

	private void beginRelease(long now) {
		this.state = new Releasing(now + this.timings.requestTimeout());
		this.pacing.retryAt(now);
	}

	/** Comes after the inputs, one of which may say that the work has stopped. */
	private void settle(long now) {
		if (this.state instanceof Lost lost && OptionalTimes.hasCome(lost.haltAt(), now)) {
			this.state = new Lost(lost.overdueAt(), OptionalLong.empty());
			this.effects.add(new Effect.Halt());
		}
		if (this.state instanceof Releasing releasing && (now >= releasing.giveUpAt()
				|| (!this.unanswered.isAwaiting() && !this.pacing.mustRead() && !this.view.isOwnWrite()))) {
			// One that has withdrawn lets others go first for as long as it stays out.
			this.state = new Following(this.eligibility.isCandidate() ? now + this.timings.headStart() : now);
		}
		if (this.stopping && (this.state instanceof Following || this.state instanceof Retired)) {
			this.state = new Stopped(this.state instanceof Retired);
		}
	}

	private long validUntil(Request write) {
		return write.sentAt() + this.timings.renewDeadline();
	}

	private long heldUntil(Request write) {
		return this.eligibility.permitted(validUntil(write));
	}

	private OptionalLong stateChangesAt() {
		if (this.state instanceof Lost lost) {
			return OptionalTimes.earlier(lost.overdueAt(), lost.haltAt());
		}
		return OptionalTimes.earlier(writeBy(), (this.state instanceof Draining draining)
				? OptionalLong.of(draining.overdueAt()) : OptionalLong.empty());
	}

	/** When the write that this state needs would come too late. */
	private OptionalLong writeBy() {
		if (this.state instanceof Holding holding) {
			return OptionalLong.of(heldUntil(holding.lastWrite()));
		}
		return (this.state instanceof Releasing releasing) ? OptionalLong.of(releasing.giveUpAt())
				: OptionalLong.empty();
	}

	// Requests

	private long nextRequestAt(long now) {
		long due = now;
		if (this.state instanceof Holding holding && !this.pacing.mustRead() && isUpToDate(holding.lastWrite())) {
			due = holding.lastWrite().sentAt() + this.timings.retryPeriod();
		}
		else if (writeBy().isEmpty() && !this.pacing.mustRead() && this.pacing.access() == Access.PERMITTED) {
			due = OptionalTimes.earlier(this.watch.pollAt(), standAt(now));
		}
		return Math.max(due, this.pacing.notBefore());
	}

	private boolean isUpToDate(Request lastWrite) {
		return this.view.namesSelf() && !this.notebook.isUrgent()
				&& Objects.equals(lastWrite.signature().container(), this.eligibility.container());
	}

	private Kind nextRequestKind(long now) {
		if (this.pacing.mustRead()) {
			return Kind.READ;
		}
		if (this.state instanceof Holding) {
			return Kind.RENEW;
		}
		if (this.state instanceof Releasing) {
			return Kind.RELEASE;
		}
		if (OptionalTimes.hasCome(standAt(now), now)) {
			return Kind.ACQUIRE;
		}
		return (this.pacing.access() == Access.PERMITTED) ? Kind.READ : Kind.REHEARSE;
	}

	private OptionalLong standAt(long now) {
		return (this.state instanceof Following following && !this.leaving)
				? this.eligibility.standAt(this.view.freeAt(), following.headStartUntil(), now) : OptionalLong.empty();
	}

	private void send(Kind kind, long now) {
		OptionalLong writeBy = writeBy();
		long deadline = Math.min(writeBy.orElse(now + this.timings.requestTimeout()),
				now + this.timings.longestRequest());
		Request request = new Request(kind, this.view.lease(), this.view.sign(this.eligibility.container()), now,
				deadline, this.notebook.sendWith(kind));
		this.unanswered.add(request, writeBy.isPresent() ? now + this.pacing.patience(deadline - now) : deadline);
		this.effects.add(new Effect.Send(request));
	}

	private void giveUpOnAnswers(long now) {
		Request late;
		while ((late = this.unanswered.find((request) -> now >= request.deadline())) != null) {
			replied(late, this.pacing.noAnswer(), now);
		}
		if (this.unanswered.stopAwaiting(now)) {
			this.pacing.slow();
		}
	}

	// Answers

	private void replied(Request request, Reply reply, long now) {
		if (!this.unanswered.contains(request)) {
			return;
		}
		boolean awaited = this.unanswered.remove(request);
		reportRenewal(request, reply instanceof Observation, now);
		if (reply instanceof Observation seen) {
			succeeded(request, seen, now);
		}
		else if (awaited) {
			this.pacing.failed(request, (Failure) reply, this.view.lease(), writeBy(), now);
		}
	}

	private void reportRenewal(Request request, boolean success, long now) {
		if (request.kind() == Kind.RENEW) {
			this.effects.add(new Effect.Renewed(now - request.sentAt(), success));
		}
	}

	private void succeeded(Request request, Observation seen, long now) {
		this.pacing.succeeded(request);
		if (request.kind() == Kind.REHEARSE) {
			return;
		}
		observe(seen, OptionalLong.of(request.sentAt()), now);
		if (request.kind() != Kind.READ) {
			this.unanswered.supersede(request).forEach((earlier) -> reportRenewal(earlier, false, now));
		}
		if (request.kind() == Kind.ACQUIRE) {
			acquired(request, seen.version(), now);
		}
		else if (request.kind() == Kind.RENEW) {
			renewed(request, now);
		}
		if (this.watch.reopenAfterReply(now)) {
			this.effects.add(new Effect.Watch(this.watch.id(), seen.version()));
		}
	}

	/**
	 * A successful write is not always a term. Its reply can be slow: this replica writes
	 * version 5; an edit releases the Lease; B takes it at 7; the Lease is deleted; the
	 * watch reports all that; and only then does the reply arrive. The record no longer
	 * shows B, but B leads.
	 */
	private void acquired(Request write, long version, long now) {
		if (this.state instanceof Following && !this.leaving && !this.view.wasDisplacedAfter(version)
				&& now < heldUntil(write)) {
			LeaseTerm term = new LeaseTerm(version, validUntil(write), this.clock);
			this.state = new Leading(term, write);
			this.effects.add(new Effect.Grant(term));
		}
	}

	private void renewed(Request write, long now) {
		if (this.state instanceof Holding holding && write.sentAt() >= holding.lastWrite().sentAt()) {
			// Another thread may have seen the term expire since "now" was read.
			if (holding.term().extend(validUntil(write))) {
				this.state = holding.renewedBy(write);
			}
			else {
				lose(holding, "the Lease was renewed too late", false, now);
			}
		}
	}

	private void watched(long watchId, Reply report, long now) {
		if (!this.watch.isCurrent(watchId)) {
			return;
		}
		if (report instanceof Observation seen) {
			this.watch.heard(now);
			observe(seen, OptionalLong.empty(), now);
		}
		else {
			this.watch.broke((Failure) report, now);
		}
	}

	private void observe(Observation seen, OptionalLong askedAt, long now) {
		if (!this.view.accept(seen, askedAt, now)) {
			return;
		}
		this.pacing.refreshed(leader(now) != null && !(this.state instanceof Holding));
		if (this.state instanceof Holding holding && this.view.displacesSelf()) {
			lose(holding, "the Lease was taken away", true, now);
		}
		else if (this.state instanceof Following && this.view.holder() != null && !this.view.namesSelf()) {
			this.state = new Following(now);
		}
		this.notebook.observe(seen.lease(), this.state instanceof Holding || this.view.isOwnWrite());
		// The watch can show that a renewal has landed before its slow reply does.
		Request landed = this.unanswered.find((request) -> request.kind() == Kind.RENEW && this.view.shows(request));
		if (landed != null) {
			renewed(landed, now);
		}
	}

	// Reporting

	private @Nullable String leader(long now) {
		if (this.state instanceof Holding) {
			return this.settings.identity();
		}
		return (now < this.view.freeAt() && !this.view.namesSelf()) ? this.view.holder() : null;
	}

	private @Nullable Failure problem(long now) {
		Failure problem = this.pacing.failure();
		if (problem == null && !(this.state instanceof Holding)) {
			problem = this.view.blockage(now);
		}
		return (problem != null) ? problem : this.watch.refusal();
	}

	private ElectionStatus status(long now) {
		boolean retired = this.state instanceof Retired || (this.state instanceof Stopped stopped && stopped.retired());
		boolean lost = retired || (this.state instanceof Lost && !this.settings.afterLoss().rejoins());
		boolean candidate = (this.state instanceof Following following)
				? !this.leaving && now >= following.headStartUntil() && this.eligibility.isWilling(now)
				: !(this.state instanceof Retired || this.state instanceof Stopped);
		String leader = leader(now);
		String address = (leader != null && leader.equals(this.view.holder())) ? this.view.holderAddress() : null;
		return new ElectionStatus(this.state, this.pacing.access(), leader, address, this.view.holderContainer(),
				this.view.holderHasShards(), candidate, lost, this.view.renewedAt(), problem(now),
				this.pacing.failures(), this.watch.id());
	}

}
