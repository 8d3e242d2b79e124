package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.jobs.rules.Fault;
import io.leaderelection.jobs.rules.JobRules;
import io.leaderelection.jobs.rules.Progress;
import org.jspecify.annotations.Nullable;

/**
 * One job in one term: waits, runs and records by the {@link JobRules}, on the job's
 * thread.
 * <p>
 * A run can kill its process before any renewal has carried its start, and then does the
 * same to each successor, none of which can count it. So the first attempt in a term
 * waits until it is stored. So does one that was ordered, or the order could count twice.
 */
final class JobTerm {

	private final FixedJob job;

	private final JobListener listener;

	private final Workers worker;

	private final JobRules rules;

	private final TermWork work;

	private final JobBook book;

	private final Timings timings;

	private final Instant grantedAt;

	/** The attempt that waits to be stored. Whoever takes it from here settles it. */
	private final AtomicReference<@Nullable Announced> announced = new AtomicReference<>();

	/** Present between attempts. A timer that was set for another one does nothing. */
	private @Nullable Idle idle;

	private boolean hasAttempted;

	private boolean toldOfClock;

	JobTerm(FixedJob job, TermWork work, JobBook book, Timings timings) {
		this.job = job;
		this.listener = job.runner().listener();
		this.worker = job.runner().workers();
		this.rules = job.rules();
		this.work = work;
		this.book = book;
		this.timings = timings;
		this.grantedAt = this.worker.now();
	}

	/** Called on any thread. */
	void start() {
		this.worker.after(Duration.ZERO, this::takeOver);
	}

	/** Called on any thread. */
	void ordersChanged() {
		this.worker.after(Duration.ZERO, () -> wake(this.idle));
	}

	/** Called on any thread. */
	void notesChanged() {
		Announced attempt = this.announced.get();
		if (attempt != null && this.book.isStored(attempt.started())) {
			this.worker.after(Duration.ZERO, () -> proceed(attempt));
		}
	}

	private void takeOver() {
		Progress inherited = this.book.inherited().orElseGet(() -> begin(this.grantedAt, this.book.hasInheritedText()));
		look(inherited.tries().running() ? died(inherited) : inherited, this.grantedAt);
	}

	// Recorded at once, or a crash before the first run would lose that run.
	private Progress begin(Instant now, boolean discarded) {
		Progress first = record(this.rules.begin(now), true);
		this.listener.begins(first.next(), discarded);
		return first;
	}

	private Progress died(Progress started) {
		Progress next = record(this.rules.die(started, this.grantedAt), true);
		if (next.unfinished() == null) {
			this.listener.givenUp(null, started.next(), next.next());
		}
		return next;
	}

	// Between attempts

	private void look(Progress known, Instant idleSince) {
		this.idle = null;
		if (!this.work.term().shouldContinue()) {
			return;
		}
		Instant now = this.worker.now();
		// Times that passed in a pause were not waited for.
		Instant freeSince = known.held() ? now : idleSince;
		Progress progress = review(obeyPause(known, now), freeSince, now);
		if (this.book.takeOrder()) {
			Progress ordered = record(this.rules.order(progress, now), false);
			this.listener.ordered(ordered.next());
			announce(ordered, now);
		}
		else if (!this.rules.isDue(progress, now)) {
			rest(new Idle(progress, freeSince), now);
		}
		else if (this.hasAttempted) {
			runAtOnce(progress, now);
		}
		else {
			announce(progress, now);
		}
	}

	private Progress obeyPause(Progress known, Instant now) {
		boolean paused = this.book.isPaused();
		if (paused == known.held()) {
			return known;
		}
		Progress changed = record(paused ? known.withHeld(true) : this.rules.resume(known, now), true);
		if (paused) {
			this.listener.paused();
		}
		else {
			this.listener.resumed(changed.nextAttempt());
		}
		return changed;
	}

	private Progress review(Progress known, Instant freeSince, Instant now) {
		if (this.rules.isFromTheFuture(known, now)) {
			return record(begin(now, true).withHeld(known.held()), true);
		}
		Optional<Progress> caughtUp = this.rules.skipLate(known, freeSince, now);
		if (caughtUp.isPresent()) {
			this.listener.skipped(null, known.next(), caughtUp.get().next());
			return record(caughtUp.get(), false);
		}
		Progress planned = this.rules.replan(known, now);
		return planned.equals(known) ? known : record(planned, isWorthAWrite(planned, now));
	}

	private void rest(Idle until, Instant now) {
		Progress progress = until.progress();
		boolean ahead = this.rules.isAhead(progress, now);
		if (ahead && !this.toldOfClock) {
			this.listener.waitsForClock(progress.nextAttempt());
		}
		this.toldOfClock = ahead;
		this.idle = until;
		if (!progress.held()) {
			Duration wait = Duration.between(now, progress.nextAttempt());
			this.worker.after(Collections.min(List.of(wait, JobRunner.LONGEST_WAIT)), () -> wake(until));
		}
	}

	@SuppressWarnings("ReferenceEquality")
	private void wake(@Nullable Idle from) {
		if (from != null && from == this.idle) {
			look(from.progress(), from.freeSince());
		}
	}

	// Before an attempt

	private void announce(Progress due, Instant now) {
		// Holds a release back, which must not leave this attempt to count as a death.
		WorkPermit permit = this.work.admit("the job " + this.job.name(), Urgency.DRAIN, this::withdraw);
		if (permit == null) {
			return;
		}
		Announced attempt = new Announced(due, record(this.rules.start(due, now), true), permit);
		this.announced.set(attempt);
		if (!this.work.term().shouldContinue()) {
			withdraw();
		}
		notesChanged();
		// Neither a Lease with no room for notes, nor an outage that a long term
		// outlasts, may stop the job.
		this.worker.after(Duration.ofNanos(this.timings.longestRequest()), () -> proceed(attempt));
	}

	private void withdraw() {
		Announced attempt = this.announced.getAndSet(null);
		if (attempt != null) {
			cancel(attempt);
		}
	}

	private void proceed(Announced attempt) {
		if (!this.announced.compareAndSet(attempt, null)) {
			return;
		}
		Instant now = this.worker.now();
		// The clock may have been set back meanwhile.
		WorkPermit admitted = this.rules.isDue(attempt.due(), now) ? this.worker.admit(this.work) : null;
		if (admitted == null) {
			look(cancel(attempt), now);
			return;
		}
		attempt.permit().close();
		run(attempt.due(), attempt.started(), admitted);
	}

	private Progress cancel(Announced attempt) {
		Progress owed = record(this.rules.handOver(attempt.started()), false);
		attempt.permit().close();
		return owed;
	}

	// An attempt

	private void runAtOnce(Progress due, Instant now) {
		WorkPermit admitted = this.worker.admit(this.work);
		if (admitted != null) {
			run(due, record(this.rules.start(due, now), false), admitted);
		}
	}

	private void run(Progress due, Progress started, WorkPermit admitted) {
		Attempt attempt = new Attempt(null, due.next(), started.tries().count());
		if (due.nextAttempt().isBefore(this.grantedAt)) {
			this.listener.catchesUp(attempt);
		}
		this.hasAttempted = true;
		Instant startedAt = this.worker.now();
		this.job.runner().run(attempt, this.job.timeout(), this.work, admitted, new JobRunner.Ending() {

			@Override
			public void succeeded(Instant now) {
				goOn(JobTerm.this.rules.succeed(started, now), startedAt, now);
			}

			@Override
			public @Nullable Instant failed(Fault fault) {
				return goOn(JobTerm.this.rules.fail(started, fault), startedAt, fault.at()).tries().retryAt();
			}

			@Override
			public void cutShort() {
				record(JobTerm.this.rules.handOver(started), false);
			}

		});
	}

	private Progress goOn(Progress done, Instant startedAt, Instant now) {
		record(done, isWorthAWrite(done, startedAt));
		this.worker.after(Duration.ZERO, () -> look(done, now));
		return done;
	}

	/** The progress of a job that runs more often than renewals just goes with those. */
	private boolean isWorthAWrite(Progress progress, Instant since) {
		return progress.nextAttempt().isAfter(since.plusNanos(this.timings.retryPeriod()));
	}

	private Progress record(Progress progress, boolean urgent) {
		this.book.record(progress, urgent);
		return progress;
	}

	private record Idle(Progress progress, Instant freeSince) {
	}

	private record Announced(Progress due, Progress started, WorkPermit permit) {
	}

}
