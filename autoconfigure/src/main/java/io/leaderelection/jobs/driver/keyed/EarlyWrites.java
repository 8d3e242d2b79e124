package io.leaderelection.jobs.driver.keyed;

import java.time.Duration;

import io.leaderelection.election.driver.ElectionObserver.Inbox;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.jobs.driver.Workers;

/**
 * Asks for the writes that a job's sweeps wait for. Those that store starts after crashes
 * are spaced, so a pass over many keys makes them larger and not more frequent. The
 * {@link KeyDispatcher} locks it.
 */
final class EarlyWrites {

	private static final long SPACING = 200;

	/** A crash counts against each start that was stored, so they begin few. */
	private static final int FEWEST_STARTS = 64;

	private static final int MOST_STARTS = 512;

	private final KeyDispatcher dispatcher;

	private final SweepBook book;

	private final Workers workers;

	private final Inbox inbox;

	private final Duration patience;

	private int starts = FEWEST_STARTS;

	private long lastAt;

	private boolean planned;

	EarlyWrites(KeyDispatcher dispatcher, SweepBook book, Workers workers, Inbox inbox, Timings timings) {
		this.dispatcher = dispatcher;
		this.book = book;
		this.workers = workers;
		this.inbox = inbox;
		this.patience = Duration.ofNanos(timings.longestRequest());
	}

	/** How many starts may be stored and not have begun. */
	int starts() {
		return this.starts;
	}

	/** Holds a sweep until its progress as it stands is stored. */
	void await(OwnedSweep owned, boolean spaced) {
		long version = this.book.version();
		owned.waitsForVersionAbove = version;
		// An outage that a long term outlasts must not stop the job.
		this.workers.after(this.patience, () -> this.dispatcher.stored(version + 1));
		if (!spaced) {
			this.inbox.tell(new Input.WriteNow(owned.work.term()));
		}
		else if (!this.planned) {
			this.planned = true;
			long wait = Math.min(SPACING, this.lastAt + SPACING - this.dispatcher.now());
			this.starts = (wait > 0) ? Math.min(MOST_STARTS, 2 * this.starts) : FEWEST_STARTS;
			this.workers.after(Duration.ofMillis(Math.max(0, wait)), this::write);
		}
	}

	private void write() {
		synchronized (this.dispatcher) {
			this.planned = false;
			this.lastAt = this.dispatcher.now();
			this.book.sweeps()
				.stream()
				.filter((owned) -> this.book.waitsForAWrite(owned) && owned.goesOn())
				.findFirst()
				.ifPresent((owned) -> this.inbox.tell(new Input.WriteNow(owned.work.term())));
		}
	}

}
