package io.leaderelection.election.rules;

import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;

import io.leaderelection.Term;
import org.jspecify.annotations.Nullable;

/**
 * A term with a deadline, and the one place that says whether work may start now. Any
 * thread may ask; only the elector extends it.
 */
public final class LeaseTerm implements Term {

	private final long fencingToken;

	private final LongSupplier clock;

	/** Holds {@code null} once the Lease's term has ended. Its parts share it. */
	private final AtomicReference<@Nullable Deadline> deadline;

	private final boolean isPart;

	private volatile boolean draining;

	private volatile boolean timedOut;

	private volatile boolean partEnded;

	private volatile @Nullable UnaryOperator<Executor> executors;

	public LeaseTerm(long fencingToken, long validUntil, LongSupplier clock) {
		this(fencingToken, new AtomicReference<>(new Deadline(validUntil)), clock, false);
	}

	private LeaseTerm(long fencingToken, AtomicReference<@Nullable Deadline> deadline, LongSupplier clock,
			boolean isPart) {
		this.fencingToken = fencingToken;
		this.deadline = deadline;
		this.clock = clock;
		this.isPart = isPart;
	}

	@Override
	public long fencingToken() {
		return this.fencingToken;
	}

	@Override
	public boolean isValid() {
		return !this.timedOut && isProtected();
	}

	/** Whether the Lease keeps others out, as it still does after the drain timeout. */
	public boolean isProtected() {
		Deadline current = this.deadline.get();
		if (current == null || this.partEnded) {
			return false;
		}
		// Whoever sees the expiry ends the term, so that a racing extension cannot revive
		// it.
		return this.clock.getAsLong() < current.at() || (!this.deadline.compareAndSet(current, null) && isProtected());
	}

	@Override
	public boolean shouldContinue() {
		return !this.draining && isValid();
	}

	@Override
	public Executor executor(Executor threads) {
		return Objects.requireNonNull(this.executors, "The term has no work").apply(threads);
	}

	/** Called by the term's work, before the application gets the term. */
	public void setExecutors(UnaryOperator<Executor> executors) {
		this.executors = executors;
	}

	/** A term that ends with this one at the latest. */
	public LeaseTerm part(long token) {
		return new LeaseTerm(token, this.deadline, this.clock, true);
	}

	/** Says whether the term was still there to extend. */
	boolean extend(long validUntil) {
		return this.deadline.updateAndGet((current) -> (current != null) ? new Deadline(validUntil) : null) != null;
	}

	public void beginDrain() {
		this.draining = true;
	}

	/** Ends the term for its work. It stays protected, so that a state can be saved. */
	public void timeOut() {
		this.timedOut = true;
	}

	public void end() {
		if (this.isPart) {
			this.partEnded = true;
		}
		else {
			this.deadline.set(null);
		}
	}

	@Override
	public String toString() {
		return "Term " + this.fencingToken;
	}

	private record Deadline(long at) {
	}

}
