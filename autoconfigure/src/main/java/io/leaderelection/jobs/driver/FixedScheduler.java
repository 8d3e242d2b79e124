package io.leaderelection.jobs.driver;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.NextWrite;
import io.leaderelection.election.driver.NoteSource;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.JobOrders;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.RunOrder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sets all the scheduled jobs of an election going in each term, and tells them when the
 * Lease has news for them.
 */
public final class FixedScheduler implements NoteSource {

	private static final Logger logger = LoggerFactory.getLogger(FixedScheduler.class);

	private final Election election;

	private final Set<String> turnedOff;

	private final Set<String> keyed;

	private final Function<Consumer<Throwable>, List<FixedJob>> source;

	private final LeaderNotes notes = new LeaderNotes();

	private volatile @Nullable Inbox inbox;

	private volatile List<FixedJob> jobs = List.of();

	private List<JobTerm> terms = List.of();

	private Map<String, String> orders = Map.of();

	/**
	 * Creates the scheduler for one start of the election.
	 * @param turnedOff the names of the jobs whose schedule is {@code "-"}
	 * @param keyed the names of the jobs that others run, and take orders for
	 * @param source makes the others, given whom to tell if a job's thread breaks
	 */
	public FixedScheduler(Election election, Set<String> turnedOff, Set<String> keyed,
			Function<Consumer<Throwable>, List<FixedJob>> source) {
		this.election = election;
		this.turnedOff = turnedOff;
		this.keyed = keyed;
		this.source = source;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.inbox = inbox;
		this.jobs = this.source.apply(inbox::fail);
	}

	@Override
	public void granted(Term term) {
		TermWork work = this.election.work();
		if (work == null || !work.term().equals(term)) {
			return;
		}
		Inbox inbox = Objects.requireNonNull(this.inbox);
		Map<String, String> inherited = this.notes.open(term, this.election.notes());
		Function<String, JobBook> books = (job) -> new JobBook(job, this.election, inbox, this.notes, term, inherited);
		this.turnedOff.stream().filter((job) -> !names().contains(job)).map(books).forEach(FixedScheduler::hold);
		Set<String> outdated = outdated(inherited);
		this.notes.change(term, (all) -> all.keySet().removeAll(outdated));
		this.terms = this.jobs.stream().map((job) -> new JobTerm(job, work, books.apply(job.name()))).toList();
		this.orders = Map.of();
		noticeOrders();
		forgetRemovedOrders();
		this.terms.forEach(JobTerm::start);
	}

	/** A leader that has the job on again then knows not to make up what passed. */
	private static void hold(JobBook book) {
		book.inherited()
			.filter((progress) -> !progress.held())
			.ifPresent((progress) -> book.record(progress.withHeld(true), true));
	}

	private Set<String> outdated(Map<String, String> notes) {
		Set<String> keys = new HashSet<>(new Orders(this.election.orders()).withdrawn(notes));
		if (!this.jobs.isEmpty()) {
			keys.addAll(JobNotes.abandoned(notes, names(), this.jobs.get(0).runner().workers().now()));
		}
		return keys;
	}

	@Override
	public void addTo(NextWrite write) {
		this.notes.addTo(write);
	}

	/** As {@link Election#notes()}, with those that this replica has yet to write. */
	public Map<String, String> latestNotes() {
		return this.notes.latest(this.election.notes());
	}

	/**
	 * For the {@link OrderSweeper}. The stored note may be on an earlier, equal order.
	 */
	public boolean mayRemove(RunOrder order, LeaseRecord lease) {
		return JobOrders.mayRemove(order, names(), lease.notes()) && JobOrders.mayRemove(order, names(), latestNotes());
	}

	@Override
	public void leaseChanged() {
		this.terms.forEach(JobTerm::notesChanged);
		if (this.election.isLeader() && noticeOrders()) {
			forgetRemovedOrders();
			this.terms.forEach(JobTerm::ordersChanged);
		}
	}

	private void forgetRemovedOrders() {
		TermWork work = this.election.work();
		if (work != null) {
			this.notes.change(work.term(),
					(all) -> all.keySet().removeAll(JobOrders.outdated(all, new Orders(this.election.orders()))));
		}
	}

	/** Says whether they have changed. */
	private boolean noticeOrders() {
		Map<String, String> former = this.orders;
		this.orders = this.election.orders();
		if (former.equals(this.orders)) {
			return false;
		}
		Set<String> known = new HashSet<>(this.keyed);
		known.addAll(names());
		for (String key : new Orders(this.orders).unknownTo(known)) {
			if (!Objects.equals(former.get(key), this.orders.get(key))) {
				logger.warn(
						"The Lease has the order {}, but this leader has no such action or no such job, or cannot read '{}'",
						LogText.of(key), LogText.of(String.valueOf(this.orders.get(key))));
			}
		}
		return true;
	}

	private Set<String> names() {
		return this.jobs.stream().map(FixedJob::name).collect(Collectors.toSet());
	}

	@Override
	public void revoked(Term term, Reason reason, String cause) {
		this.terms = List.of();
		this.jobs.forEach((job) -> job.runner().workers().rest());
	}

}
