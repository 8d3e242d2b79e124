package io.leaderelection.election.scope;

import java.util.function.Predicate;

import io.leaderelection.Term;
import io.leaderelection.election.rules.Urgency;
import org.jspecify.annotations.Nullable;

/**
 * A thread that may be interrupted until it says otherwise, so that an interrupt never
 * reaches whatever it does next. These nest, since a thread can be in the work of several
 * terms. The election's loop never takes this monitor.
 */
final class Interruptible {

	private static final ThreadLocal<@Nullable Interruptible> INNERMOST = new ThreadLocal<>();

	private final Thread thread = Thread.currentThread();

	private final @Nullable TermWork work;

	/** Only the thread itself uses it. */
	private @Nullable Interruptible outer = innermost();

	/** What the application is given as the term. Only the thread itself uses it. */
	@Nullable Term shownTerm;

	private Urgency stopsAt;

	private boolean interrupted;

	private volatile boolean released;

	/**
	 * Begins on this thread.
	 * @param work what has admitted the thread, unless it calls a listener
	 */
	Interruptible(@Nullable TermWork work, Urgency stopsAt) {
		this.work = work;
		this.stopsAt = stopsAt;
		INNERMOST.set(this);
	}

	/** The innermost of this thread's whose work is wanted. */
	static @Nullable Interruptible find(Predicate<TermWork> wanted) {
		Interruptible each = innermost();
		while (each != null && !(each.work != null && !each.released && wanted.test(each.work))) {
			each = each.outer;
		}
		return each;
	}

	/** Drops those that another thread has released, which cannot reach this list. */
	private static @Nullable Interruptible innermost() {
		Interruptible each = INNERMOST.get();
		while (each != null && each.released) {
			each = each.outer;
			INNERMOST.set(each);
		}
		return each;
	}

	/** Can block, because an interrupt closes the NIO channel that the thread is in. */
	synchronized void interrupt(Urgency urgency) {
		if (!this.released && urgency.reaches(this.stopsAt)) {
			this.interrupted = true;
			this.thread.interrupt();
		}
	}

	/** Called by the thread itself, which from now on only cleans up. */
	synchronized void shield() {
		this.stopsAt = Urgency.OVERDUE;
		clearInterrupt();
	}

	/** Called by the thread itself, or by one on which its coroutine has gone on. */
	synchronized void release() {
		this.released = true;
		if (this.interrupted && this.thread.equals(Thread.currentThread())) {
			clearInterrupt();
		}
		for (Interruptible inner = INNERMOST.get(); inner != null; inner = inner.outer) {
			if (inner == this) {
				INNERMOST.set(this.outer);
			}
			else if (inner.outer == this) {
				inner.outer = this.outer;
			}
		}
	}

	/** A thread has one flag, so the interrupts of its other work are put back. */
	private void clearInterrupt() {
		this.interrupted = false;
		Thread.interrupted();
		for (Interruptible other = INNERMOST.get(); other != null; other = other.outer) {
			if (other.wasInterrupted()) {
				this.thread.interrupt();
			}
		}
	}

	private synchronized boolean wasInterrupted() {
		return this.interrupted;
	}

	Thread thread() {
		return this.thread;
	}

	@Nullable TermWork work() {
		return this.work;
	}

}
