package io.leaderelection.election;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

import io.leaderelection.Term;

/**
 * A term with a deadline. Any thread may ask whether it is valid; only the elector
 * extends it.
 */
public final class LeaseTerm implements Term {

	private static final long ENDED = Long.MIN_VALUE;

	private final long fencingToken;

	private final LongSupplier clock;

	private final AtomicLong validUntil;

	LeaseTerm(long fencingToken, long validUntil, LongSupplier clock) {
		this.fencingToken = fencingToken;
		this.validUntil = new AtomicLong(validUntil);
		this.clock = clock;
	}

	@Override
	public long fencingToken() {
		return this.fencingToken;
	}

	@Override
	public boolean isValid() {
		long deadline = this.validUntil.get();
		if (this.clock.getAsLong() < deadline) {
			return true;
		}
		// Whoever sees the expiry ends the term, so that a racing extension cannot revive
		// it.
		return !this.validUntil.compareAndSet(deadline, ENDED) && isValid();
	}

	boolean extend(long deadline) {
		return this.validUntil.updateAndGet((current) -> (current == ENDED) ? ENDED : deadline) != ENDED;
	}

	public void end() {
		this.validUntil.set(ENDED);
	}

	@Override
	public String toString() {
		return "Term " + this.fencingToken;
	}

}
