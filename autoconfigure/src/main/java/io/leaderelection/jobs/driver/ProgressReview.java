package io.leaderelection.jobs.driver;

import java.time.Instant;
import java.util.Optional;

import io.leaderelection.jobs.rules.JobOrders;
import io.leaderelection.jobs.rules.JobRules;
import io.leaderelection.jobs.rules.OwedRun;
import io.leaderelection.jobs.rules.Progress;

/**
 * Brings a fixed job's progress up to date between attempts: with an earlier term's end,
 * a pause, the clock and changed settings. It records and reports each change.
 */
record ProgressReview(JobRunner runner, JobRules rules, JobBook book) {

	/** What a term begins with. An attempt that is stored as running has died. */
	Progress takeOver(Instant now) {
		Progress schedule = this.book.inherited().orElseGet(() -> begin(now, this.book.hasInheritedText()));
		if (schedule.tries().running()) {
			schedule = died(OwedRun.scheduled(this.runner.name(), schedule), now);
		}
		for (OwedRun each : this.book.orders().reruns(schedule, now)) {
			OwedRun rerun = each.beside(schedule);
			if (rerun.state().tries().running()) {
				schedule = died(rerun, now);
			}
			else if (rerun.state().tries().count() > 0) {
				schedule = this.book.record(rerun, this.rules.replan(rerun.state(), now), false);
			}
		}
		return schedule;
	}

	// Recorded at once, or a crash before the first run would lose that run.
	private Progress begin(Instant now, boolean discarded) {
		Progress first = this.book.record(this.rules.begin(now), true);
		this.runner.listener().begins(first.next(), discarded);
		return first;
	}

	private Progress died(OwedRun started, Instant now) {
		Progress next = this.rules.die(started.state(), now);
		Progress schedule = this.book.record(started, next, true);
		if (next.unfinished() == null) {
			this.runner.listener().givenUp(null, started.state().next(), schedule.next());
		}
		return schedule;
	}

	/**
	 * Gives the progress to go by now.
	 * @param freeSince as for {@link JobRules#skipLate}
	 */
	Progress update(Progress former, Instant freeSince, Instant now) {
		Progress known = obeyPause(former, now);
		if (this.rules.isFromTheFuture(known, now)) {
			return this.book.record(begin(now, true).withHeld(known.held()), true);
		}
		Optional<Progress> onTime = this.rules.skipLate(known, freeSince, now);
		Optional<Progress> caughtUp = this.rules.trimBacklog(onTime.orElse(known), now).or(() -> onTime);
		if (caughtUp.isPresent()) {
			this.runner.listener().skipped(null, known.next(), caughtUp.get().next());
			return this.book.record(caughtUp.get(), false);
		}
		Progress planned = this.rules.replan(known, now);
		return planned.equals(known) ? known : this.book.record(planned, this.book.isWorthAWrite(planned, now));
	}

	private Progress obeyPause(Progress known, Instant now) {
		boolean paused = this.book.isPaused();
		if (paused == known.held()) {
			return known;
		}
		Progress changed = this.book.record(paused ? known.withHeld(true) : this.rules.resume(known, now), true);
		if (paused) {
			this.runner.listener().paused();
		}
		else {
			this.runner.listener().resumed(changed.nextAttempt());
		}
		return changed;
	}

	/** Drops an order. That becomes the job's last error, where its giver will look. */
	Progress refuse(JobOrders.Refusal refusal, Progress progress) {
		this.book.record(refusal.notes(), false);
		this.runner.listener().refused(refusal.order(), refusal.reason());
		return this.book.record(progress.with(progress.history().failed(this.runner.refusal(refusal.reason()))), true);
	}

}
