package io.leaderelection.jobs.driver.keyed;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver.Inbox;
import io.leaderelection.election.driver.NextWrite;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.jobs.driver.Attempt;
import io.leaderelection.jobs.driver.JobListener;
import io.leaderelection.jobs.driver.JobRunner;
import io.leaderelection.jobs.driver.Workers;
import io.leaderelection.jobs.rules.ClockSkew;
import io.leaderelection.jobs.rules.Fault;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.RunOrder;
import io.leaderelection.jobs.rules.keyed.Chance;
import io.leaderelection.jobs.rules.keyed.Key;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.KeyState;
import io.leaderelection.jobs.rules.keyed.KeyedProgress;
import io.leaderelection.jobs.rules.keyed.Revision;
import io.leaderelection.jobs.rules.keyed.Suspects;
import io.leaderelection.jobs.rules.keyed.Sweep;
import io.leaderelection.jobs.rules.keyed.Turn;
import org.jspecify.annotations.Nullable;

/**
 * Runs one keyed job's sweeps on its workers. One lock guards them, under which none of
 * the application's code runs, and nothing that takes time for each key. The election's
 * loop never takes it.
 */
final class KeyDispatcher {

	/** First attempts go first, but must not starve a retry that is this late. */
	private static final long RETRY_PATIENCE = 60_000;

	private static final int TURNS_FOR_ONE_LATE_RETRY = 8;

	private final SweptJob job;

	private final Workers workers;

	private final JobListener listener;

	private final Election election;

	private final KeyReader reader;

	private final KeyOrders orders;

	private final SweepBook book = new SweepBook();

	private final EarlyWrites writes;

	/** Ranges that have been granted, and wait for the election's Lease to be seen. */
	private final Map<TermWork, KeyRange> arrivals = new LinkedHashMap<>();

	/** Whether a sweep may have an order to take. */
	private boolean ordersWait;

	private boolean toldOfClock;

	private boolean leftOut;

	/** The sweep that last opened a run. To stay with it keeps the stored spans few. */
	private int current;

	private long turns;

	private int busy;

	private boolean called;

	private long alarmAt = Sweep.NEVER;

	KeyDispatcher(SweptJob job, Election election, Inbox inbox, Timings timings) {
		this.job = job;
		this.workers = job.runner().workers();
		this.listener = job.runner().listener();
		this.election = election;
		this.reader = new KeyReader(job, this, timings);
		this.orders = new KeyOrders(job.name(), this.reader, this::tell, this::refuse);
		this.writes = new EarlyWrites(this, this.book, this.workers, inbox, timings);
	}

	// From the election

	synchronized void take(KeyRange range, TermWork work) {
		work.whenDrainBegins(() -> this.reader.readBeforeHandover(work));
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
			this.orders.read(lease.orders());
			this.arrivals.forEach((work, range) -> inherit(range, work, now));
			this.arrivals.clear();
		}
		long reached = 0;
		for (OwnedSweep owned : this.book.sweeps()) {
			if (owned.sweep.isFromTheFuture(now) && owned.attempts == 0) {
				owned.sweep = owned.sweep.broughtBackTo(now);
				this.reader.readNow();
				tell((log) -> log.begins(null, true));
			}
			this.orders.review(owned.sweep, now);
			reached = Math.max(reached, owned.sweep.reached());
		}
		noticeClock(reached, now);
		if (!this.book.sweeps().isEmpty()) {
			this.ordersWait = true;
			callWorker();
		}
	}

	private void inherit(KeyRange range, TermWork work, long now) {
		if (this.book.beginIfNew(range, now)) {
			tell((log) -> log.begins(null, false));
		}
		for (OwnedSweep owned : this.book.take(range, work, now)) {
			// Its next owner must be able to tell whether this one died.
			this.writes.await(owned, false);
			owned.sweep.redoesAfter().ifPresent((after) -> tell((log) -> log.redoes(after)));
		}
		this.reader.readNow();
	}

	private void noticeClock(long reached, long now) {
		boolean ahead = reached > now + ClockSkew.USUAL.toMillis();
		if (ahead && !this.toldOfClock) {
			tell((log) -> log.waitsForClock(Instant.ofEpochMilli(reached)));
		}
		this.toldOfClock = ahead;
	}

	private void refuse(RunOrder order, String reason) {
		this.workers.after(Duration.ZERO, () -> {
			note(this.job.runner().refusal(reason));
			this.listener.refused(order, reason);
		});
	}

	// From the writes, the watches and the reports

	synchronized void see(KeyedProgress stored) {
		this.book.see(stored);
	}

	synchronized KeyedProgress seen() {
		return this.book.seen();
	}

	synchronized KeyedProgress latest() {
		return this.book.latest();
	}

	synchronized KeyState stateOf(String key) {
		long position = KeyRange.positionOf(key);
		return sweepsInAValidTerm().stream()
			.filter((owned) -> owned.sweep.range().contains(position))
			.findFirst()
			.map((owned) -> owned.sweep.stateOf(key))
			.orElse(KeyState.ELSEWHERE);
	}

	synchronized KeyedProgress addTo(KeyedProgress inTheLease, NextWrite write) {
		review();
		long now = now();
		for (OwnedSweep owned : this.book.sweeps()) {
			// In a handover, the last answer says nothing of the time after it.
			if (owned.goesOn()) {
				owned.sweep.idle(this.reader.awaited(now), now);
			}
		}
		KeyedProgress progress = this.book.toWrite(inTheLease, now);
		long version = this.book.version();
		boolean owns = !this.book.sweeps().isEmpty();
		write.whenStored((lease) -> written(version,
				!owns || KeyedScheduler.progressIn(lease, this.job.name()).highestVersion() >= version));
		return progress;
	}

	/** A Lease that is full is written without the progress. */
	private synchronized void written(long version, boolean carried) {
		if (carried) {
			stored(version);
		}
		else if (!this.leftOut) {
			tell(JobListener::notStored);
		}
		this.leftOut = !carried;
	}

	synchronized void stored(long version) {
		this.book.countAsStored(version);
		review();
	}

	synchronized void acquired() {
		this.book.forgetUnstored();
	}

	// From the reader

	synchronized List<OwnedSweep> sweepsInAValidTerm() {
		return this.book.sweepsInAValidTerm();
	}

	/**
	 * Has a sweep go by an answer, and says whether it does.
	 * @param doubted whether the answer is only for a sweep that has no keys to lose
	 */
	boolean setKeys(OwnedSweep owned, List<Key> keys, long asked, boolean doubted) {
		Sweep sweep;
		Revision revision;
		synchronized (this) {
			sweep = owned.sweep;
			if (doubted && sweep.hasKeys()) {
				return false;
			}
			revision = sweep.beginRevision();
		}
		revision.compare(keys);
		for (boolean more = true; more;) {
			List<Turn.Dropped> dropped = new ArrayList<>();
			synchronized (this) {
				more = sweep.revise(revision, asked, dropped::add);
				callWorker();
			}
			dropped.forEach((run) -> this.listener.dropped(run.key(), Instant.ofEpochMilli(run.due())));
		}
		return true;
	}

	synchronized void readingEnded(List<OwnedSweep> sweeps, long number) {
		sweeps.forEach((owned) -> owned.lastReading = number);
		this.ordersWait = true;
		callWorker();
	}

	void report(Throwable problem) {
		note(problem);
		this.listener.troubled(problem);
	}

	void note(Throwable problem) {
		note(this.job.runner().fault(null, problem));
	}

	private synchronized void note(Fault fault) {
		this.book.note((history) -> history.failed(fault));
	}

	// Workers

	private void tell(Consumer<JobListener> news) {
		this.workers.after(Duration.ZERO, () -> news.accept(this.listener));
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
		Suspects suspects = Suspects.NONE;
		for (OwnedSweep owned : this.book.sweeps()) {
			if (this.ordersWait && owned.sweep.knowsItsKeys() && owned.goesOn()) {
				this.orders.giveTo(owned, now);
			}
			Suspects own = owned.sweep.suspects(now);
			suspects = (own.equals(Suspects.NONE) || !owned.goesOn()) ? suspects : suspects.and(own);
		}
		this.ordersWait = false;
		int room = this.writes.starts() - suspects.waiting();
		Chance first = new Chance(false, now, suspects, room, now);
		Runnable task = (++this.turns % TURNS_FOR_ONE_LATE_RETRY == 0)
				? anyTurn(new Chance(true, now - RETRY_PATIENCE, suspects, room, now)) : null;
		task = (task != null) ? task : anyTurn(first);
		task = (task != null) ? task : openRuns(first);
		task = (task != null) ? task : anyTurn(new Chance(true, now, suspects, room, now));
		if (task == null) {
			setAlarm(now);
		}
		return task;
	}

	private @Nullable Runnable anyTurn(Chance chance) {
		List<OwnedSweep> sweeps = this.book.sweeps();
		// From another each time, or one with a backlog would keep the workers to itself.
		int index = sweeps.isEmpty() ? 0 : (int) (this.turns / TURNS_FOR_ONE_LATE_RETRY % sweeps.size());
		for (int i = 0; i < sweeps.size(); i++, index = (index + 1 < sweeps.size()) ? index + 1 : 0) {
			Runnable task = turn(sweeps.get(index), chance);
			if (task != null) {
				return task;
			}
		}
		return null;
	}

	private @Nullable Runnable openRuns(Chance chance) {
		List<OwnedSweep> sweeps = this.book.sweeps();
		long awaited = this.reader.awaited(chance.now());
		for (int i = 0; i < sweeps.size(); i++, this.current++) {
			this.current %= sweeps.size();
			OwnedSweep owned = sweeps.get(this.current);
			if (owned.sweep.hasDueKey(awaited, chance.now()) && mayWork(owned)
					&& (chance.room() > 0 || !owned.sweep.isCareful())) {
				owned.sweep.openRuns(chance.room(), awaited, chance.now());
				// Or a sweep that never catches up would keep the workers to itself.
				this.current += owned.sweep.isInAPass() ? 0 : 1;
				return Objects.requireNonNullElse(turn(owned, chance), KeyDispatcher::nothing);
			}
		}
		// So that no shard is always the last.
		this.current = (int) (KeyRange.scatter(chance.now()) * sweeps.size());
		return null;
	}

	private static void nothing() {
	}

	private boolean mayWork(OwnedSweep owned) {
		return !this.book.waitsForAWrite(owned) && owned.goesOn();
	}

	private void setAlarm(long now) {
		long awaited = this.reader.awaited(now);
		long earliest = Math.min(now + JobRunner.LONGEST_WAIT.toMillis(),
				(awaited <= now) ? awaited + Sweep.ANSWER_PATIENCE : Sweep.NEVER);
		for (OwnedSweep owned : this.book.sweeps()) {
			earliest = Math.min(earliest, owned.sweep.wakeAt(now));
		}
		long at = earliest;
		if (!this.book.sweeps().isEmpty() && (at < this.alarmAt || this.alarmAt < now)) {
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

	private @Nullable Runnable turn(OwnedSweep owned, Chance chance) {
		// Admitted first, so that the term cannot end between here and the run.
		WorkPermit permit = (owned.sweep.hasTurn(chance) && mayWork(owned)) ? this.workers.admit(owned.work) : null;
		if (permit == null) {
			return null;
		}
		Turn turn = owned.sweep.turn(chance);
		if (turn instanceof Turn.Start start) {
			this.busy++;
			owned.attempts++;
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
		this.writes.await(owned, !((Turn.Store) turn).forAnOrder());
		return KeyDispatcher::nothing;
	}

	// An attempt

	private void run(OwnedSweep owned, Turn.Start start, WorkPermit permit) {
		Attempt attempt = new Attempt(start.key().text(), Instant.ofEpochMilli(start.due()), start.number());
		if (start.due() < owned.takenAt && start.number() == 1) {
			this.listener.catchesUp(attempt);
		}
		if (start.until() > start.due() && start.number() == 1) {
			this.listener.merged(attempt.key(), attempt.due(), Instant.ofEpochMilli(start.until()));
		}
		this.job.runner().run(attempt, start.rules().timeout(), owned.work, permit, new KeyEnding(owned, start));
	}

	long now() {
		return this.workers.now().toEpochMilli();
	}

	void rest() {
		this.workers.rest();
		this.job.keys().rest();
	}

	private final class KeyEnding implements JobRunner.Ending {

		private final OwnedSweep owned;

		private final Turn.Start start;

		KeyEnding(OwnedSweep owned, Turn.Start start) {
			this.owned = owned;
			this.start = start;
		}

		@Override
		public void succeeded(Instant now) {
			synchronized (KeyDispatcher.this) {
				freeWorker();
				this.owned.sweep.succeeded(this.start, now.toEpochMilli());
				KeyDispatcher.this.book.note((history) -> history.ended(endedAt(now)).succeeded(now));
			}
		}

		@Override
		public @Nullable Instant failed(Fault fault) {
			synchronized (KeyDispatcher.this) {
				freeWorker();
				Instant retryAt = this.owned.sweep.failed(this.start, fault.at().toEpochMilli());
				KeyDispatcher.this.book.note(
						(history) -> ((retryAt == null) ? history.ended(endedAt(fault.at())) : history).failed(fault));
				return retryAt;
			}
		}

		@Override
		public void cutShort() {
			synchronized (KeyDispatcher.this) {
				freeWorker();
				this.owned.sweep.cutShort(this.start);
			}
		}

		private void freeWorker() {
			KeyDispatcher.this.busy--;
			this.owned.attempts--;
			callWorker();
		}

		private Progress.Run endedAt(Instant now) {
			return new Progress.Run(Instant.ofEpochMilli(this.start.due()), now, this.start.number());
		}

	}

}
