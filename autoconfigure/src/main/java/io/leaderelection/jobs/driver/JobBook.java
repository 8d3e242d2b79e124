package io.leaderelection.jobs.driver;

import java.util.Map;
import java.util.Optional;

import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver.Inbox;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.jobs.rules.JobNotes;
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

	/** The note on the last order to run that this term took. */
	private volatile Map<String, String> taken = Map.of();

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

	/** Says whether there was a new order to run. The next record notes it as taken. */
	boolean takeOrder() {
		Optional<String> order = new Orders(this.election.orders()).newRun(this.job,
				this.taken.isEmpty() ? this.inherited : this.taken);
		order.ifPresent((value) -> this.taken = Map.of(Orders.runKey(this.job), value));
		return order.isPresent();
	}

	/**
	 * Notes progress for the next write.
	 * @param urgent whether to write now
	 */
	void record(Progress progress, boolean urgent) {
		this.notes.change(this.term, (all) -> {
			all.putAll(this.taken);
			all.put(JobNotes.key(this.job), ProgressFormat.text(progress));
		});
		if (urgent) {
			this.inbox.tell(new Input.WriteNow(this.term));
		}
	}

	boolean isStored(Progress progress) {
		LeaseRecord lease = this.election.lease();
		return lease != null && ProgressFormat.text(progress).equals(lease.notes().get(JobNotes.key(this.job)));
	}

}
