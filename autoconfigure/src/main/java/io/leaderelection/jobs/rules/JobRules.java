package io.leaderelection.jobs.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

import io.leaderelection.jobs.rules.Progress.Run;
import io.leaderelection.jobs.rules.Progress.Unfinished;
import io.leaderelection.jobs.rules.Timetable.Calendar;
import io.leaderelection.jobs.rules.Timetable.FixedDelay;
import io.leaderelection.jobs.rules.Timetable.Interval;

/**
 * Moves one job's {@link Progress} on.
 * <p>
 * A run is always for the stored due time, and only its end moves that on. So whoever
 * leads next, however late and with whatever clock, neither skips that run nor gives it
 * another due time. Due times only grow, so a slow clock repeats none.
 */
public record JobRules(Timetable timetable, Retries retries, CatchUp catchUp) {

	// Due times

	/** The progress of a job that no leader has seen before. */
	public Progress begin(Instant now) {
		return Progress.beginningAt((this.timetable instanceof Calendar calendar) ? calendar.after().apply(now)
				: now.plus(((Interval) this.timetable).initialDelay()));
	}

	/** Whether this progress would hold the job up for no good reason. */
	public boolean isFromTheFuture(Progress progress, Instant now) {
		return reaches(progress, horizon(now));
	}

	/** Whether a clock that was well ahead of this one has made this progress. */
	public boolean isAhead(Progress progress, Instant now) {
		return reaches(progress, now.plus(ClockSkew.USUAL));
	}

	/**
	 * A calendar's job that starts afresh runs its due times again, so it would rather
	 * wait. An interval has none to repeat.
	 */
	private Instant horizon(Instant now) {
		return (this.timetable instanceof Interval interval)
				? within(now.plus(ClockSkew.USUAL), now.plus(interval.length()), now.plus(ClockSkew.MOST))
				: now.plus(ClockSkew.MOST);
	}

	private static boolean reaches(Progress progress, Instant horizon) {
		Instant startedAt = progress.startedAt();
		Run last = progress.last();
		return (startedAt != null && later(startedAt, progress.next()).isAfter(horizon))
				|| (last != null && later(last.due(), last.endedAt()).isAfter(horizon));
	}

	/**
	 * Applies settings that may have changed. They count from now: a run that is owed
	 * stays owed, and a time that was not due when it passed is not made up.
	 */
	public Progress replan(Progress progress, Instant now) {
		Unfinished run = progress.unfinished();
		if (run != null) {
			Instant retryAt = run.tries().retryAt();
			Instant latest = now.plus(this.retries.delayAfter(run.tries()));
			return (retryAt != null && retryAt.isAfter(latest))
					? progress.with(run.with(run.tries().waitingUntil(latest))) : progress;
		}
		if (!now.isBefore(progress.next())) {
			return progress;
		}
		Run last = progress.last();
		if (this.timetable instanceof Calendar calendar) {
			Instant planned = calendar.after().apply((last != null) ? later(now, last.due()) : now);
			return wouldLoseATurn(calendar, progress, planned, now) ? progress : progress.movedTo(planned);
		}
		if (last == null) {
			Instant first = begin(now).next();
			return progress.next().isAfter(horizon(first)) ? progress.movedTo(first) : progress;
		}
		Duration length = ((Interval) this.timetable).length();
		return progress.movedTo((this.timetable instanceof FixedDelay) ? last.endedAt().plus(length)
				: within(last.due().plus(length), progress.next(), last.endedAt().plus(length)));
	}

	/**
	 * A night's time that is moved from 03:00 to 02:00, at 02:30, has passed by the new
	 * schedule and not come by the old. The old one then has its turn.
	 */
	private boolean wouldLoseATurn(Calendar calendar, Progress progress, Instant planned, Instant now) {
		Run last = progress.last();
		return this.catchUp == CatchUp.EACH && last != null && planned.isAfter(progress.next())
				&& !calendar.after().apply(last.due()).isAfter(now);
	}

	/** Gives up the oldest due times, if more than the {@link Backlog} are owed. */
	public Optional<Progress> trimBacklog(Progress progress, Instant now) {
		if (this.catchUp != CatchUp.EACH || progress.held() || progress.unfinished() != null) {
			return Optional.empty();
		}
		Instant first = progress.next();
		long kept = Backlog.oldestKept((time) -> {
			Instant covered = Instant.ofEpochMilli(time);
			return following(first, covered, covered).plusNanos(999_999).toEpochMilli();
		}, first.toEpochMilli(), now.toEpochMilli());
		return (kept == first.toEpochMilli()) ? Optional.empty()
				: Optional.of(progress.movedTo(Instant.ofEpochMilli(kept)));
	}

	/**
	 * Gives up the due times that it is too late for, if there are any. A retry is late
	 * by its own time, and an order never is.
	 * @param freeSince since when this leader has been waiting to run the job. It is
	 * never too late for a time that it waited for, although no timer is exact.
	 */
	public Optional<Progress> skipLate(Progress progress, Instant freeSince, Instant now) {
		if (this.timetable instanceof Calendar calendar && calendar.catchUpWithin() != null && !progress.held()
				&& !progress.isOrdered()) {
			Instant oldest = earlier(now.minus(calendar.catchUpWithin()), freeSince);
			if (progress.nextAttempt().isBefore(oldest)) {
				return Optional.of(progress.movedTo(calendar.after().apply(oldest.minusMillis(1))));
			}
		}
		return Optional.empty();
	}

	public boolean isDue(Progress progress, Instant now) {
		return !now.isBefore(mayStartAt(progress));
	}

	/** When the next attempt may start. Only an order overrules a pause. */
	public Instant mayStartAt(Progress progress) {
		if (progress.isOrdered()) {
			return Objects.requireNonNullElse(progress.tries().retryAt(), Instant.EPOCH);
		}
		return progress.held() ? Progress.NEVER : progress.nextAttempt();
	}

	/** Whether there is a run to make, now or after a pause or a retry's wait. */
	boolean owesARun(Progress progress, Instant now) {
		return progress.unfinished() != null
				|| (!now.isBefore(progress.next()) && (!progress.held() || this.catchUp == CatchUp.EACH));
	}

	// Orders

	/**
	 * Lets a held job go on. A run that it had started stays owed, and others only with
	 * {@link CatchUp#EACH}.
	 */
	public Progress resume(Progress held, Instant now) {
		Progress free = held.withHeld(false);
		if (this.catchUp == CatchUp.EACH) {
			return free;
		}
		Unfinished run = free.unfinished();
		if (run != null) {
			return free.with(new Unfinished(later(run.startedAt(), now), run.tries(), run.ordered()));
		}
		if (now.isBefore(free.next())) {
			return free;
		}
		return free.movedTo((this.timetable instanceof Calendar calendar) ? calendar.after().apply(now) : now);
	}

	/** Owes an attempt now: at the run that is owed anyway, or else at one due now. */
	public Progress order(Progress progress, Instant now) {
		Unfinished run = progress.unfinished();
		if (run != null) {
			AttemptCounts tries = run.tries();
			return progress.with(new Unfinished(run.startedAt(),
					new AttemptCounts(tries.count(), tries.failures(), tries.deaths(), false, null), true));
		}
		Run last = progress.last();
		Instant due = (last != null && !now.isAfter(last.due())) ? last.due().plusMillis(1) : now;
		return (owesARun(progress, now) ? progress : progress.movedTo(due))
			.with(new Unfinished(now, AttemptCounts.NONE, true));
	}

	/** Whether an order names a due time that no difference of clocks explains. */
	boolean isYetToCome(Instant due, Instant now) {
		return due.isAfter(now.plus(ClockSkew.USUAL));
	}

	// Attempts

	/**
	 * With {@link CatchUp#ONCE}, a run stands for every due time up to its first start.
	 * One that is repeated takes on no more, since the job may know its due time and do
	 * only what was left.
	 */
	public Progress start(Progress progress, Instant now) {
		return progress
			.with(Objects.requireNonNullElse(progress.unfinished(), new Unfinished(now, AttemptCounts.NONE, false))
				.with(progress.tries().begun()));
	}

	/** The time up to which a run stands for later due times too, if it does. */
	public Optional<Instant> mergesUntil(Progress started) {
		Instant due = started.next();
		return Optional.of(covered(started))
			.filter((until) -> !(this.timetable instanceof FixedDelay) && !following(due, due, due).isAfter(until));
	}

	public Progress succeed(Progress started, Instant now) {
		Progress done = end(started, now);
		return done.with(done.history().succeeded(later(now, started.next())));
	}

	/** For an attempt that threw or timed out. The run ends, or awaits a retry. */
	public Progress fail(Progress started, Fault fault) {
		Progress noted = started.with(started.history().failed(fault));
		return this.retries.afterFailure(started.tries(), fault.at())
			.map((tries) -> noted.with(new Unfinished(run(started).startedAt(), tries, false)))
			.orElseGet(() -> end(noted, fault.at()));
	}

	/** For an attempt that a handover cut short, which is not held against the run. */
	public Progress handOver(Progress started) {
		return started.with(run(started).with(started.tries().handedOver()));
	}

	/**
	 * For an attempt that somebody else's lock has left out. If its time has only just
	 * come, a replica with a timer of its own is making that run. Otherwise the lock can
	 * be one that this job has left, and the run stays owed.
	 * @param due the progress before the attempt
	 */
	public Progress leftOut(Progress due, Progress started, Instant now) {
		Run last = due.last();
		if (due.unfinished() == null && (last == null || due.next().isAfter(last.endedAt()))) {
			return succeed(started, now);
		}
		AttemptCounts tries = started.tries().handedOver();
		return started.with(run(started).with(tries.waitingUntil(now.plus(this.retries.delayAfter(tries)))));
	}

	/**
	 * For an attempt that an earlier term left running. The run is repeated, or given up.
	 */
	public Progress die(Progress started, Instant now) {
		AttemptCounts tries = started.tries().died();
		Progress noted = started.with(run(started).with(tries))
			.with(started.history()
				.failed(new Fault(now, "The replica died or lost the Lease in the run, " + tries.deaths() + " of "
						+ Retries.MOST_DEATHS + " times")));
		if (tries.hasDiedTooOften()) {
			return end(noted.with(noted.history().givenUp(now)), now);
		}
		// A wait would make a run that is too late look like a retry that is on time.
		return skipLate(noted, now, now).isPresent() ? noted
				: noted.with(run(noted).with(this.retries.afterDeath(tries, now)));
	}

	private Progress end(Progress started, Instant now) {
		Instant due = started.next();

		// An end before the start, by a slower clock, would shift a fixed rate's beat.
		Instant endedAt = later(now, later(due, run(started).startedAt()));
		return started.movedTo(following(due, covered(started), endedAt))
			.with(started.history().ended(new Run(due, endedAt, started.tries().count())));
	}

	private Instant covered(Progress started) {
		return (this.catchUp == CatchUp.EACH) ? started.next() : later(started.next(), run(started).startedAt());
	}

	private Instant following(Instant due, Instant covered, Instant endedAt) {
		if (this.timetable instanceof Calendar calendar) {
			return calendar.after().apply(covered);
		}
		Duration length = ((Interval) this.timetable).length();
		return (this.timetable instanceof FixedDelay) ? endedAt.plus(length)
				: due.plus(length.multipliedBy(Duration.between(due, covered).dividedBy(length) + 1));
	}

	private static Unfinished run(Progress started) {
		return Objects.requireNonNull(started.unfinished());
	}

	private static Instant within(Instant least, Instant time, Instant most) {
		return later(least, earlier(time, most));
	}

	private static Instant later(Instant one, Instant other) {
		return one.isAfter(other) ? one : other;
	}

	private static Instant earlier(Instant one, Instant other) {
		return one.isBefore(other) ? one : other;
	}

}
