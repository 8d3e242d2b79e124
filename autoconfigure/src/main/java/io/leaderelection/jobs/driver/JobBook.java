package io.leaderelection.jobs.driver;

import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver.Inbox;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.JobOrders;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.OwedRun;
import io.leaderelection.jobs.rules.Progress;

/**
 * What the Lease says of one job, and what one term writes there.
 */
final class JobBook {

	private final String job;

	private final Election election;

	private final Inbox inbox;

	private final LeaderNotes notes;

	private final Term term;

	private final Map<String, String> inherited;

	JobBook(String job, Election election, Inbox inbox, LeaderNotes notes, Term term, Map<String, String> inherited) {
		this.job = job;
		this.election = election;
		this.inbox = inbox;
		this.notes = notes;
		this.term = term;
		this.inherited = inherited;
	}

	Optional<Progress> inherited() {
		return JobNotes.read(this.inherited, this.job);
	}

	boolean hasInheritedText() {
		return this.inherited.containsKey(JobNotes.key(this.job));
	}

	boolean isPaused() {
		return new Orders(this.election.orders()).pause(this.job);
	}

	JobOrders orders() {
		// In this order, since a note is dropped after its order has gone.
		Map<String, String> noted = this.notes.current();
		return new JobOrders(this.job, noted, new Orders(this.election.orders()));
	}

	Timings timings() {
		return this.election.settings().timings();
	}

	/** The progress of a job that runs more often than renewals just goes with those. */
	boolean isWorthAWrite(Progress progress, Instant since) {
		return progress.nextAttempt().isAfter(since.plusNanos(timings().retryPeriod()));
	}

	/**
	 * Notes progress for the next write, and returns it.
	 * @param urgent whether to write now
	 */
	Progress record(Progress progress, boolean urgent) {
		return record(OwedRun.scheduled(this.job, progress), progress, urgent);
	}

	/** Notes how far a run has come, and returns the job's progress. */
	Progress record(OwedRun run, Progress reached, boolean urgent) {
		record(run.notesAt(reached), urgent);
		return run.scheduleAt(reached);
	}

	/** Notes several things for one write, and returns what takes them back. */
	Runnable record(Map<String, String> changes, boolean urgent) {
		Map<String, String> former = new HashMap<>();
		this.notes.change(this.term, (all) -> {
			former.putAll(all);
			all.putAll(changes);
		});
		if (urgent) {
			this.inbox.tell(new Input.WriteNow(this.term));
		}
		return () -> this.notes.change(this.term,
				(all) -> changes.keySet().forEach((key) -> all.compute(key, (same, changed) -> former.get(key))));
	}

	boolean isStored(Map<String, String> changes) {
		LeaseRecord lease = this.election.lease();
		return lease != null && lease.notes().entrySet().containsAll(changes.entrySet());
	}

}
