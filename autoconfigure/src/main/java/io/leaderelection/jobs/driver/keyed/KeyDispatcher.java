package io.leaderelection.jobs.driver.keyed;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver.Inbox;
import io.leaderelection.election.driver.NextWrite;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.driver.Attempt;
import io.leaderelection.jobs.driver.JobListener;
import io.leaderelection.jobs.driver.JobRunner;
import io.leaderelection.jobs.driver.Workers;
import io.leaderelection.jobs.rules.Fault;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.keyed.Key;
import io.leaderelection.jobs.rules.keyed.KeyOrder;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.KeyedProgress;
import io.leaderelection.jobs.rules.keyed.Suspects;
import io.leaderelection.jobs.rules.keyed.Sweep;
import io.leaderelection.jobs.rules.keyed.Turn;
import org.jspecify.annotations.Nullable;

/**
 * Runs one keyed job's sweeps on its workers. One lock guards them, under which none of
 * the application's code runs. The election's loop never takes it.
 */
final class KeyDispatcher {

	/** Clocks that differ by less than this are left alone. */
	private static final long USUAL_SKEW = 60_000;

	private final SweptJob job;

	private final Workers workers;

	private final JobListener listener;

	private final Election election;

	private final Inbox inbox;

	private final Timings timings;

	private final int mostOpen;

	private final KeyReader reader;

	private final SweepBook book = new SweepBook();

	/** Ranges that have been granted, and wait for the election's Lease to be seen. */
	private final Map<TermWork, KeyRange> arrivals = new LinkedHashMap<>();

	private @Nullable String ordersText;

	private List<KeyOrder> orders = List.of();

	private boolean paused;

	private boolean toldOfClock;

	private boolean full;

	/** The sweep that last opened a run. To stay with it keeps the stored spans few. */
	private int current;

	private int busy;

	private boolean called;

	private long alarmAt = Sweep.NEVER;

	/**
	 * Creates the runner for one start of the election.
	 * @param mostOpen how many open runs all replicas together may have, beyond their
	 * workers
	 */
	KeyDispatcher(SweptJob job, int mostOpen, Election election, Inbox inbox, Timings timings) {
		this.job = job;
		this.workers = job.runner().workers();
		this.listener = job.runner().listener();
		this.mostOpen = mostOpen;
		this.election = election;
		this.inbox = inbox;
		this.timings = timings;
		this.reader = new KeyReader(job, this, timings);
	}

	// From the election

	synchronized void take(KeyRange range, TermWork work) {
		this.arrivals.put(work, range);
		review();
	}

	/** Goes by the election's Lease and the clock as they are now. */
	synchronized void review() {
		long now = now();
		this.book.close(now);
		this.arrivals.keySet().removeIf(TermWork::hasStopped);
		LeaseRecord lease = this.election.lease();
		if (lease != null) {
			readOrders(lease.orders());
			this.arrivals.forEach((work, range) -> inherit(range, work, now));
			this.arrivals.clear();
		}
		long reached = 0;
		for (OwnedSweep owned : this.book.sweeps()) {
			if (owned.sweep.discardIfFromTheFuture(now)) {
				tell(() -> this.listener.begins(null, true));
			}
			owned.sweep.setPaused(this.paused, now);
			reached = Math.max(reached, owned.sweep.reached());
		}
		noticeClock(reached, now);
		if (!this.book.sweeps().isEmpty()) {
			callWorker();
		}
	}

	private void readOrders(Map<String, String> stored) {
		boolean pausedNow = new Orders(stored).pause(this.job.name());
		if (pausedNow != this.paused) {
			this.paused = pausedNow;
			tell(pausedNow ? this.listener::paused : () -> this.listener.resumed(null));
		}
		String text = stored.get(Orders.runKey(this.job.name()));
		if (!Objects.equals(text, this.ordersText)) {
			this.ordersText = text;
			this.orders = KeyOrder.parse(text);
			if (text != null && this.orders.isEmpty()) {
				tell(() -> report(new IllegalArgumentException(
						"An order to run a keyed job must have the form EPOCH_MILLISECONDS:KEY")));
			}
		}
	}

	private void inherit(KeyRange range, TermWork work, long now) {
		if (this.book.beginIfNew(range, now)) {
			tell(() -> this.listener.begins(null, false));
		}
		// Its next owner must be able to tell whether this one died.
		this.book.take(range, work, now).forEach(this::awaitWrite);
		this.reader.readNow();
	}

	private void noticeClock(long reached, long now) {
		boolean ahead = reached > now + USUAL_SKEW;
		if (ahead && !this.toldOfClock) {
			tell(() -> this.listener.waitsForClock(Instant.ofEpochMilli(reached)));
		}
		this.toldOfClock = ahead;
	}

	private void awaitWrite(OwnedSweep owned) {
		long version = this.book.version();
		owned.waitsForVersionAbove = version;
		this.inbox.tell(new Input.WriteNow(owned.work.term()));
		// An outage that a long term outlasts must not stop the job.
		this.workers.after(Duration.ofNanos(this.timings.longestRequest()), () -> stored(version + 1));
	}

	// From the writes and the watches

	synchronized void see(KeyedProgress stored) {
		this.book.see(stored);
	}

	synchronized KeyedProgress seen() {
		return this.book.seen();
	}

	synchronized KeyedProgress addTo(KeyedProgress inTheLease, NextWrite write) {
		review();
		KeyedProgress progress = this.book.toWrite(inTheLease, now());
		long version = this.book.version();
		write.whenStored((lease) -> stored(version));
		return progress;
	}

	private synchronized void stored(long version) {
		this.book.countAsStored(version);
		review();
	}

	synchronized void acquired() {
		this.book.forgetUnstored();
	}

	// From the reader

	synchronized List<OwnedSweep> sweepsThatGoOn() {
		return this.book.sweeps().stream().filter(OwnedSweep::goesOn).toList();
	}

	synchronized void setKeys(OwnedSweep owned, List<Key> keys) {
		owned.sweep.setKeys(keys, now());
		callWorker();
	}

	void report(Throwable problem) {
		Fault fault = this.job.runner().fault(null, problem);
		synchronized (this) {
			this.book.note((history) -> history.failed(fault));
		}
		this.listener.troubled(problem);
	}

	// Workers

	private void tell(Runnable news) {
		this.workers.after(Duration.ZERO, news);
	}

	/** Has one more worker look for work, unless one is about to. */
	private void callWorker() {
		if (!this.called && this.busy < this.job.concurrency()) {
			this.workers.after(Duration.ZERO, () -> {
				synchronized (this) {
					this.called = false;
				}
				work();
			});
			this.called = true;
		}
	}

	private void work() {
		for (Runnable task = next(); task != null; task = next()) {
			task.run();
		}
	}

	/** What this worker is to do outside the lock, if anything. */
	private synchronized @Nullable Runnable next() {
		if (this.busy >= this.job.concurrency()) {
			return null;
		}
		long now = now();
		List<OwnedSweep> sweeps = this.book.sweeps();
		double room = this.job.concurrency();
		int open = 0;
		Suspects suspects = Suspects.NONE;
		for (OwnedSweep owned : sweeps) {
			room += this.mostOpen * owned.sweep.range().share();
			open += owned.sweep.openRuns();
			suspects = suspects.and(owned.sweep.suspects());
		}
		for (OwnedSweep owned : sweeps) {
			open += takeOrders(owned.sweep, (int) room + KeyOrder.MOST_WAITING - open, now);
			Runnable task = (owned.sweep.openRuns() > 0) ? turn(owned, suspects, now) : null;
			if (task != null) {
				return task;
			}
		}
		for (int i = 0; i < sweeps.size(); i++, this.current++) {
			this.current %= sweeps.size();
			OwnedSweep owned = sweeps.get(this.current);
			if (owned.sweep.hasDueKey(now) && mayWork(owned) && hasRoom(open, (int) room)) {
				owned.sweep.openRuns((int) room - open, now);
				// Or a sweep that never catches up would keep the workers to itself.
				this.current += owned.sweep.isInAPass() ? 0 : 1;
				return Objects.requireNonNullElse(turn(owned, suspects, now), KeyDispatcher::nothing);
			}
		}
		setAlarm(sweeps, now);
		return null;
	}

	private static void nothing() {
	}

	private boolean mayWork(OwnedSweep owned) {
		return !this.book.waitsForAWrite(owned) && owned.goesOn();
	}

	private boolean hasRoom(int open, int room) {
		if (open >= room && !this.full) {
			tell(() -> this.listener.full(open));
		}
		this.full = open >= room || (this.full && open > room / 2);
		return open < room;
	}

	/** Returns how many runs that has opened. */
	private int takeOrders(Sweep sweep, int room, long now) {
		if (this.orders.isEmpty() || !sweep.isToTake(this.orders.get(this.orders.size() - 1))) {
			return 0;
		}
		int before = sweep.openRuns();
		for (KeyOrder order : this.orders) {
			if (sweep.isToTake(order) && sweep.openRuns() - before < room && !sweep.take(order, now)) {
				tell(() -> report(new IllegalArgumentException("An order names the key '" + LogText.of(order.key())
						+ "', for which schedules() has given no schedule")));
			}
		}
		return sweep.openRuns() - before;
	}

	private void setAlarm(List<OwnedSweep> sweeps, long now) {
		long earliest = now + JobRunner.LONGEST_WAIT.toMillis();
		for (OwnedSweep owned : sweeps) {
			earliest = Math.min(earliest, owned.sweep.wakeAt(now));
		}
		long at = earliest;
		if (!sweeps.isEmpty() && (at < this.alarmAt || this.alarmAt < now)) {
			this.alarmAt = at;
			this.workers.after(Duration.ofMillis(at - now), () -> ring(at));
		}
	}

	private void ring(long at) {
		synchronized (this) {
			if (this.alarmAt != at) {
				return;
			}
			this.alarmAt = Sweep.NEVER;
		}
		work();
	}

	private @Nullable Runnable turn(OwnedSweep owned, Suspects suspects, long now) {
		// Admitted first, so that the term cannot end between here and the run.
		WorkPermit permit = (owned.sweep.hasTurn(suspects, now) && mayWork(owned)) ? this.workers.admit(owned.work)
				: null;
		if (permit == null) {
			return null;
		}
		Turn turn = owned.sweep.turn(suspects, now);
		if (turn instanceof Turn.Start start) {
			this.busy++;
			callWorker();
			return () -> run(owned, start, permit);
		}
		permit.close();
		if (turn instanceof Turn.Skipped skipped) {
			return () -> this.listener.skipped(skipped.key().text(), Instant.ofEpochMilli(skipped.due()), null);
		}
		if (turn instanceof Turn.GivenUp givenUp) {
			Fault fault = this.job.runner()
				.fault(givenUp.key().text(), new IllegalStateException(
						Retries.MOST_DEATHS + " replicas in a row died or lost the Lease in the run"));
			this.book.note((history) -> history.failed(fault).givenUp(fault.at()));
			return () -> this.listener.givenUp(givenUp.key().text(), Instant.ofEpochMilli(givenUp.due()), null);
		}
		awaitWrite(owned);
		return KeyDispatcher::nothing;
	}

	// An attempt

	private void run(OwnedSweep owned, Turn.Start start, WorkPermit permit) {
		Attempt attempt = new Attempt(start.key().text(), Instant.ofEpochMilli(start.due()), start.number());
		if (start.due() < owned.takenAt && start.number() == 1) {
			this.listener.catchesUp(attempt);
		}
		this.job.runner().run(attempt, start.rules().timeout(), owned.work, permit, new KeyEnding(owned.sweep, start));
	}

	private void freeWorker() {
		this.busy--;
		callWorker();
	}

	long now() {
		return this.workers.now().toEpochMilli();
	}

	void rest() {
		this.workers.rest();
		this.job.keys().rest();
	}

	private final class KeyEnding implements JobRunner.Ending {

		private final Sweep sweep;

		private final Turn.Start start;

		KeyEnding(Sweep sweep, Turn.Start start) {
			this.sweep = sweep;
			this.start = start;
		}

		@Override
		public void succeeded(Instant now) {
			synchronized (KeyDispatcher.this) {
				freeWorker();
				this.sweep.succeeded(this.start, now.toEpochMilli());
				KeyDispatcher.this.book.note((history) -> history.ended(endedAt(now)).succeeded(now));
			}
		}

		@Override
		public @Nullable Instant failed(Fault fault) {
			synchronized (KeyDispatcher.this) {
				freeWorker();
				Instant retryAt = this.sweep.failed(this.start, fault.at().toEpochMilli());
				KeyDispatcher.this.book.note(
						(history) -> ((retryAt == null) ? history.ended(endedAt(fault.at())) : history).failed(fault));
				return retryAt;
			}
		}

		@Override
		public void cutShort() {
			synchronized (KeyDispatcher.this) {
				freeWorker();
				this.sweep.cutShort(this.start);
			}
		}

		private Progress.Run endedAt(Instant now) {
			return new Progress.Run(Instant.ofEpochMilli(this.start.due()), now, this.start.number());
		}

	}

}
