package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;

import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.jobs.rules.JobOrders;
import io.leaderelection.jobs.rules.JobRules;
import io.leaderelection.jobs.rules.OwedRun;
import io.leaderelection.jobs.rules.Progress;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One fixed job in one term: waits for each run and starts it, on the job's thread.
 * <p>
 * A run can kill its process before any renewal has carried its start, and then does the
 * same to each successor, none of which can count it. So the first attempt in a term
 * waits until it is stored. One that was ordered never starts before, or the next leader
 * would carry the order out again.
 */
final class JobTerm {

	/**
	 * So that an order which cannot be stored holds the schedule up only now and then.
	 */
	private static final Duration WAIT_AFTER_UNSTORED_ORDER = Duration.ofMinutes(1);

	private static final Logger logger = LoggerFactory.getLogger(JobTerm.class);

	private final FixedJob job;

	private final JobListener listener;

	private final Workers worker;

	private final JobRules rules;

	private final TermWork work;

	private final JobBook book;

	private final ProgressReview review;

	private final Instant grantedAt;

	/** The attempt that waits to be stored. Whoever takes it from here settles it. */
	private final AtomicReference<@Nullable Announced> announced = new AtomicReference<>();

	/** Present between attempts. A timer that was set for another one does nothing. */
	private @Nullable Idle idle;

	private boolean hasAttempted;

	private boolean toldOfClock;

	private boolean ordersWait;

	JobTerm(FixedJob job, TermWork work, JobBook book) {
		this.job = job;
		this.listener = job.runner().listener();
		this.worker = job.runner().workers();
		this.rules = job.rules();
		this.work = work;
		this.book = book;
		this.review = new ProgressReview(job.runner(), job.rules(), book);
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
		if (attempt != null && this.book.isStored(attempt.run().notesAt(attempt.started()))) {
			this.worker.after(Duration.ZERO, () -> proceed(attempt));
		}
	}

	private void takeOver() {
		Progress settled = this.review.takeOver(this.grantedAt);
		this.job.afterStartup().execute(() -> this.worker.after(Duration.ZERO, () -> look(settled, this.worker.now())));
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
		Progress progress = this.review.update(known, freeSince, now);
		JobOrders orders = this.book.orders();
		Optional<JobOrders.Refusal> refusal = orders.refusal(this.rules, now);
		if (refusal.isPresent()) {
			Progress noted = this.review.refuse(refusal.get(), progress);
			this.worker.after(Duration.ZERO, () -> look(noted, freeSince));
			return;
		}
		Optional<OwedRun> ordered = this.ordersWait ? Optional.empty() : orders.next(this.rules, progress, now);
		if (ordered.isPresent()) {
			announce(ordered.get(), freeSince, now);
		}
		else if (!this.rules.isDue(progress, now)) {
			rest(new Idle(progress, freeSince), this.ordersWait ? List.of() : orders.reruns(progress, now), now);
		}
		else if (this.hasAttempted) {
			runAtOnce(scheduled(progress), now);
		}
		else {
			announce(scheduled(progress), freeSince, now);
		}
	}

	private void rest(Idle until, List<OwedRun> reruns, Instant now) {
		Progress progress = until.progress();
		boolean ahead = this.rules.isAhead(progress, now);
		if (ahead && !this.toldOfClock) {
			this.listener.waitsForClock(progress.nextAttempt());
		}
		this.toldOfClock = ahead;
		this.idle = until;
		Instant next = Stream.concat(Stream.of(progress), reruns.stream().map(OwedRun::state))
			.map(this.rules::mayStartAt)
			.min(Comparator.naturalOrder())
			.orElseThrow();
		if (next.isBefore(Progress.NEVER)) {
			this.worker.after(Collections.min(List.of(Duration.between(now, next), JobRunner.LONGEST_WAIT)),
					() -> wake(until));
		}
	}

	@SuppressWarnings("ReferenceEquality")
	private void wake(@Nullable Idle from) {
		if (from != null && from == this.idle) {
			look(from.progress(), from.freeSince());
		}
	}

	// Before an attempt

	private void announce(OwedRun run, Instant freeSince, Instant now) {
		// Holds a release back, which must not leave this attempt to count as a death.
		WorkPermit permit = this.work.admit("the job " + this.job.name(), Urgency.DRAIN, this::withdraw);
		if (permit == null) {
			return;
		}
		Progress started = this.rules.start(run.state(), now);
		Announced attempt = new Announced(run, started, this.book.record(run.notesAt(started), true), permit,
				freeSince);
		this.announced.set(attempt);
		if (!this.work.term().shouldContinue()) {
			withdraw();
		}
		notesChanged();
		// Neither a Lease with no room for notes, nor an outage that a long term
		// outlasts, may stop the schedule.
		this.worker.after(Duration.ofNanos(this.book.timings().longestRequest()),
				run.isByOrder() ? () -> putOff(attempt) : () -> proceed(attempt));
	}

	private void putOff(Announced attempt) {
		if (this.announced.compareAndSet(attempt, null)) {
			logger.warn("An order to run job {} waits, since its start could not be stored in the Lease",
					this.job.name());
			this.ordersWait = true;
			this.worker.after(WAIT_AFTER_UNSTORED_ORDER, () -> {
				this.ordersWait = false;
				wake(this.idle);
			});
			look(cancel(attempt), attempt.freeSince());
		}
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
		WorkPermit admitted = this.rules.isDue(attempt.run().state(), now) ? this.worker.admit(this.work) : null;
		if (admitted == null) {
			look(cancel(attempt), now);
			return;
		}
		attempt.permit().close();
		run(attempt.run(), attempt.started(), admitted);
	}

	private Progress cancel(Announced attempt) {
		Progress owed = attempt.run().schedule();
		if (attempt.run().isByOrder()) {
			attempt.takeBack().run();
		}
		else {
			owed = this.book.record(this.rules.handOver(attempt.started()), false);
		}
		attempt.permit().close();
		return owed;
	}

	// An attempt

	private void runAtOnce(OwedRun run, Instant now) {
		WorkPermit admitted = this.worker.admit(this.work);
		if (admitted != null) {
			run(run, this.book.record(this.rules.start(run.state(), now), false), admitted);
		}
	}

	private void run(OwedRun run, Progress started, WorkPermit admitted) {
		Attempt attempt = new Attempt(null, started.next(), started.tries().count());
		tellOfStart(run, started, attempt);
		this.hasAttempted = true;
		FixedEnding ending = new FixedEnding(this.job, this.book, run, started, this.worker.now(),
				(done, now) -> this.worker.after(Duration.ZERO, () -> look(done, now)));
		this.job.runner().run(attempt, this.job.timeout(), this.work, admitted, ending);
	}

	private void tellOfStart(OwedRun run, Progress started, Attempt attempt) {
		if (!run.taken().isEmpty() || (run.isRerun() && attempt.number() == 1)) {
			this.listener.ordered(attempt.due());
		}
		if (run.isRerun()) {
			return;
		}
		if (run.state().nextAttempt().isBefore(this.grantedAt)) {
			this.listener.catchesUp(attempt);
		}
		if (attempt.number() == 1) {
			this.rules.mergesUntil(started).ifPresent((until) -> this.listener.merged(null, attempt.due(), until));
		}
	}

	private OwedRun scheduled(Progress progress) {
		return OwedRun.scheduled(this.job.name(), progress);
	}

	private record Idle(Progress progress, Instant freeSince) {
	}

	private record Announced(OwedRun run, Progress started, Runnable takeBack, WorkPermit permit, Instant freeSince) {
	}

}
