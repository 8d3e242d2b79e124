package io.leaderelection.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.leaderelection.Term;
import io.leaderelection.jobs.rules.Backlog;
import io.leaderelection.jobs.rules.CatchUp;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.JobRules;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.Timetable;

/**
 * The invariants of one scheduled job, over all replicas. Tampering can take its progress
 * back, so those seeds check only that its runs are leader work.
 */
final class ScheduleAudit {

	static final String JOB = "report";

	final JobRules rules;

	/** Absent in most seeds. */
	final Duration timeout;

	private final Timetable timetable;

	private final Simulation simulation;

	private final Duration period;

	/** For each due time, the latest wall clock at which a run for it started. */
	private final Map<Instant, Instant> starts = new HashMap<>();

	private final Set<Instant> finished = new HashSet<>();

	private final Set<Instant> recordedStarts = new HashSet<>();

	private final Map<Instant, Integer> failures = new HashMap<>();

	/** The terms in which the job was at work, less those that ended in a handover. */
	private final Set<Term> unreleased = new HashSet<>();

	private Instant latestClock = Instant.MIN;

	private Instant skippedUntil = Instant.MIN;

	private Instant firstDue;

	private Progress recorded;

	private Instant recordedDone = Instant.MIN;

	private int runs;

	ScheduleAudit(Simulation simulation) {
		this.simulation = simulation;
		long seconds = simulation.world.between(3, 20);
		this.period = Duration.ofSeconds(seconds);
		Timetable calendar = new Timetable.Calendar(
				(time) -> Instant.ofEpochSecond((time.getEpochSecond() / seconds + 1) * seconds), null);
		this.timetable = simulation.world
			.pick(List.of(calendar, calendar, calendar, new Timetable.FixedDelay(this.period, Duration.ZERO),
					new Timetable.FixedRate(this.period, Duration.ZERO)));
		this.rules = new JobRules(this.timetable,
				new Retries(simulation.world.pick(List.of(0, 1, 2)), Duration.ofMillis(500)),
				(seconds % 3 == 0 && !(this.timetable instanceof Timetable.FixedDelay)) ? CatchUp.EACH : CatchUp.ONCE);
		this.timeout = simulation.world.chance(0.3) ? Duration.ofSeconds(2) : null;
	}

	/**
	 * Is shown the Lease after a write.
	 * @param discards whether that was the first since its writer discarded the progress
	 */
	void stored(Map<String, String> notes, boolean discards) {
		if (discards) {
			startAfresh();
		}
		JobNotes.read(notes, JOB).ifPresent((progress) -> {
			if (this.recorded != null && this.recorded.next().equals(progress.next())) {
				require(progress.tries().failures() >= this.recorded.tries().failures(), "a failure is forgotten");
			}
			this.recorded = progress;
			this.firstDue = (this.firstDue != null) ? this.firstDue : progress.next();
			if (progress.startedAt() != null) {
				this.recordedStarts.add(progress.next());
			}
			if (progress.last() != null && progress.last().due().isAfter(this.recordedDone)) {
				this.recordedDone = progress.last().due();
			}
		});
	}

	/** Due times may then come again, and the run that was owed is dropped. */
	private void startAfresh() {
		checkWhatWasOwed();
		this.recorded = null;
		this.firstDue = null;
		this.recordedDone = Instant.MIN;
		this.recordedStarts.clear();
	}

	void released(Term term, Instant lastFinished, boolean hasRun) {
		if (hasRun) {
			this.unreleased.remove(term);
		}
		require(!lastFinished.isAfter(this.recordedDone), "a handover leaves a finished run unrecorded");
		require(!hasRun || !this.recorded.tries().running(), "a handover looks like a death");
	}

	void saw(Instant clock, Term term) {
		this.unreleased.add(term);
		this.latestClock = clock.isAfter(this.latestClock) ? clock : this.latestClock;
	}

	void discarded(Instant now) {
		require(this.timetable instanceof Timetable.Interval && this.latestClock.isAfter(now.plusSeconds(60)),
				"progress is discarded for no reason");

	}

	/**
	 * An attempt begins.
	 * @param afresh whether its replica has discarded what the Lease still says
	 */
	void started(Instant due, Instant now, boolean mustBeStored, boolean afresh) {
		this.runs++;
		require(!mustBeStored || this.recordedStarts.contains(due), "a run could kill each leader uncounted");
		require(!now.isBefore(due), "a run starts before it is due");
		require(afresh || due.isAfter(this.recordedDone), "a recorded run is repeated");
		if (!afresh && this.timetable instanceof Timetable.FixedDelay && this.recorded != null
				&& this.recorded.last() != null) {
			require(!due.isBefore(this.recorded.last().endedAt().plus(this.period)), "a fixed delay is cut short");
		}
		cover(due, now);
	}

	/** A start that was stored beforehand was read from a clock that may be faster. */
	private void cover(Instant due, Instant now) {
		Instant stored = (this.recorded != null && this.recorded.next().equals(due)) ? this.recorded.startedAt() : null;
		require(stored == null || !stored.isAfter(this.latestClock), "a run stands for times that have not come");
		this.starts.merge(due, (stored != null && stored.isAfter(now)) ? stored : now,
				(one, other) -> one.isAfter(other) ? one : other);
	}

	void finished(Instant due) {
		this.finished.add(due);
	}

	/** Only the last of a run's attempts may finish it by failing. */
	void failed(Instant due) {
		if (this.failures.merge(due, 1, Integer::sum) > this.rules.retries().count()) {
			finished(due);
		}
	}

	void skipped(Instant next, Instant now) {
		require(this.rules.catchUp() == CatchUp.EACH
				&& !next.plus(this.period.multipliedBy(Backlog.MOST - 1)).isAfter(now),
				"a time within the backlog is skipped");
		this.skippedUntil = next.isAfter(this.skippedUntil) ? next : this.skippedUntil;
	}

	void givenUp(Instant due, Instant now, Term term) {
		require(this.unreleased.stream().filter((other) -> other != term).count() >= 3,
				"a run is given up before its third death");
		finished(due);
		cover(due, now);
	}

	private void checkWhatWasOwed() {
		for (Instant due : this.recordedStarts) {
			require(this.finished.contains(due) || due.equals(this.recorded.next()),
					"a run that was cut short is not repeated");
		}
		if (!(this.timetable instanceof Timetable.FixedDelay) && this.recorded != null) {
			for (Instant due = this.firstDue; due.isBefore(this.recorded.next()); due = due.plus(this.period)) {
				require(isCovered(due), "a due time has had no run");
			}
		}
	}

	/** Returns how many runs there were. */
	int close() {
		checkWhatWasOwed();
		// Long enough to notice a clock that was set, to run, and to renew.
		if (this.simulation.referee.someLeader() instanceof StarterReplica leader && leader.hasLedInCalmFor(25)) {
			Instant lately = leader.node.wallClock().minusSeconds(25);
			require(this.recorded != null && (this.recorded.next().isAfter(lately) || isCatchingUp(lately)),
					"a job has stopped running");
		}
		return this.runs;
	}

	private boolean isCatchingUp(Instant lately) {
		return this.rules.catchUp() == CatchUp.EACH && this.recorded.last() != null
				&& this.recorded.last().endedAt().isAfter(lately);
	}

	private boolean isCovered(Instant due) {
		if (this.rules.catchUp() == CatchUp.EACH) {
			return this.finished.contains(due) || due.isBefore(this.skippedUntil);
		}
		return this.finished.stream().anyMatch((run) -> !run.isAfter(due) && !this.starts.get(run).isBefore(due));
	}

	private void require(boolean invariant, String violation) {
		this.simulation.referee.require(invariant || this.simulation.profile == Profile.TAMPERED, violation);
	}

}
