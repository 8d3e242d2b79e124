package io.leaderelection.jobs.rules;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.Progress.Unfinished;
import org.jspecify.annotations.Nullable;

/**
 * A run of a fixed job, and the notes that keep it. The schedule's own run is part of the
 * job's progress. A rerun has a progress of its own, in a note that 0.3.0 keeps unread,
 * and only lends its successes and errors to the job.
 *
 * @param schedule the job's progress, apart from this run
 * @param state this run's progress before its next attempt
 * @param rerunNote the key of a rerun's note
 * @param taken the notes on the orders that the schedule's own run carries out
 */
public record OwedRun(String job, Progress schedule, Progress state, @Nullable String rerunNote,
		Map<String, String> taken) {

	public static OwedRun scheduled(String job, Progress schedule) {
		return new OwedRun(job, schedule, schedule, null, Map.of());
	}

	/** A run that the notes do not have yet. */
	static Progress newRerun(Instant due, Instant now) {
		// The clock of whoever gave the order may be ahead.
		return new Progress(due, new Unfinished(now, AttemptCounts.NONE.waitingUntil(due), true), false, History.NONE);
	}

	static OwedRun rerun(String job, Progress schedule, String note, Progress own) {
		return new OwedRun(job, schedule, own.withHeld(schedule.held()).with(schedule.history()), note, Map.of());
	}

	/** The same rerun, after the job's progress has changed. */
	public OwedRun beside(Progress changed) {
		return rerun(this.job, changed, Objects.requireNonNull(this.rerunNote), this.state);
	}

	public boolean isRerun() {
		return this.rerunNote != null;
	}

	/** If so, another leader would make it again unless its start is stored. */
	public boolean isByOrder() {
		return isRerun() || !this.taken.isEmpty();
	}

	/** The job's progress once this run has come so far. */
	public Progress scheduleAt(Progress reached) {
		History history = reached.history();
		return isRerun()
				? this.schedule.with(
						new History(this.schedule.last(), history.succeededAt(), history.fault(), history.givenUpAt()))
				: reached;
	}

	/** The notes to write once this run has come so far. */
	public Map<String, String> notesAt(Progress reached) {
		Map<String, String> notes = new HashMap<>(this.taken);
		notes.put(JobNotes.key(this.job), ProgressFormat.text(scheduleAt(reached)));
		if (this.rerunNote != null) {
			notes.put(this.rerunNote, (reached.unfinished() != null)
					? ProgressFormat.text(reached.withHeld(false).with(History.NONE)) : JobOrders.OVER);
		}
		return notes;
	}

}
