package io.leaderelection.runtime;

import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;

import org.jspecify.annotations.Nullable;

import io.leaderelection.election.LeaseTerm;

/**
 * The leader work of one term: admits it, interrupts it, and tells when it has all
 * stopped.
 */
public final class TermWork {

	private final LeaseTerm term;

	private final Executor canceller;

	private final Runnable onStopped;

	private final Set<Job> jobs = new HashSet<>();

	/**
	 * Open until the revoked event has been delivered, so that the set is never empty
	 * before.
	 */
	private final Job revocation = add(null, null, false);

	private volatile boolean open = true;

	TermWork(LeaseTerm term, Executor canceller, Runnable onStopped) {
		this.term = term;
		this.canceller = canceller;
		this.onStopped = onStopped;
	}

	LeaseTerm term() {
		return this.term;
	}

	boolean isOpen() {
		return this.open && this.term.isValid();
	}

	/**
	 * Admits a call on this thread, which a drain waits for and a loss interrupts.
	 */
	public synchronized @Nullable Job admitCall() {
		return admitsThisThread() ? add(Thread.currentThread(), null, false) : null;
	}

	/**
	 * Admits work that is tied to no thread, which a drain waits for and a loss cancels.
	 */
	public synchronized @Nullable Job admitAsync(Runnable cancel) {
		return admitsThisThread() ? add(null, cancel, false) : null;
	}

	synchronized @Nullable Job admitTask() {
		return isOpen() ? add(Thread.currentThread(), null, true) : null;
	}

	// Draining work must be able to finish, with the guarded calls it makes on the way.
	private boolean admitsThisThread() {
		return this.term.isValid()
				&& (this.open || this.jobs.stream().anyMatch((job) -> Thread.currentThread().equals(job.thread)));
	}

	private Job add(@Nullable Thread thread, @Nullable Runnable cancel, boolean task) {
		Job job = new Job(thread, cancel, task);
		this.jobs.add(job);
		return job;
	}

	void close() {
		this.open = false;
	}

	synchronized void drain() {
		close();
		this.jobs.stream().filter((job) -> job.task).forEach(Job::interrupt);
	}

	synchronized void abort() {
		close();
		this.jobs.forEach(Job::interrupt);
	}

	void revokedEventDelivered() {
		this.revocation.close();
	}

	synchronized boolean hasStopped() {
		return this.jobs.isEmpty();
	}

	/**
	 * A piece of running leader work. Close it when it ends.
	 */
	public final class Job implements AutoCloseable {

		private final @Nullable Thread thread;

		private final @Nullable Runnable cancel;

		private final boolean task;

		private boolean interrupted;

		private Job(@Nullable Thread thread, @Nullable Runnable cancel, boolean task) {
			this.thread = thread;
			this.cancel = cancel;
			this.task = task;
		}

		private void interrupt() {
			this.interrupted = true;
			if (this.thread != null) {
				this.thread.interrupt();
			}
			if (this.cancel != null) {
				TermWork.this.canceller.execute(this.cancel);
			}
		}

		@Override
		public void close() {
			synchronized (TermWork.this) {
				if (!TermWork.this.jobs.remove(this)) {
					return;
				}
				if (this.interrupted && this.thread != null
						&& TermWork.this.jobs.stream().noneMatch((job) -> Objects.equals(job.thread, this.thread))) {
					// The thread goes back to a pool or a caller that the interrupt was
					// not for.
					Thread.interrupted();
				}
				if (hasStopped()) {
					TermWork.this.onStopped.run();
				}
			}
		}

	}

}
