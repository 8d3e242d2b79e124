package io.leaderelection.interleaving;

import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;

/**
 * A term with its work, and the steps by which the election's loop ends it.
 */
public final class OneTerm {

	public static final TermWork.Stoppers AT_ONCE = new TermWork.Stoppers(Runnable::run, Runnable::run);

	private final AtomicInteger releases = new AtomicInteger();

	public final LeaseTerm term = new LeaseTerm(1, 1, () -> 0);

	public final TermWork work = new TermWork(this.term, AT_ONCE, (urgency) -> {
	}, this.releases::incrementAndGet);

	public void drain() {
		this.term.beginDrain();
		this.work.interrupt(Urgency.DRAIN);
		this.work.revokedEventDelivered();
	}

	public void lose() {
		this.term.end();
		this.work.interrupt(Urgency.LOSS);
		this.work.revokedEventDelivered();
	}

	/** How often the loop has been told that it may release the Lease. */
	public int releases() {
		return this.releases.get();
	}

}
