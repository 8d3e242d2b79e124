package io.leaderelection.jobs.driver;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver.Inbox;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.JobOrders;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.ProgressFormat;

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

	/**
	 * Notes progress for the next write.
	 * @param urgent whether to write now
	 */
	void record(Progress progress, boolean urgent) {
		record(Map.of(JobNotes.key(this.job), ProgressFormat.text(progress)), urgent);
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
