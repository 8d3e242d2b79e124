package io.leaderelection.election.concurrent;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

import io.leaderelection.election.rules.Timings;

/**
 * Runs short tasks on one thread, and adds a thread whenever those at work are all stuck.
 * So a thousand quick tasks cost two threads, and a blocked one holds back no other.
 */
final class ElasticExecutor implements Executor {

	private static final long PATIENCE = Timings.SECOND / 50;

	private static final long GLANCE = Timings.SECOND / 1000;

	private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

	private final Executor threads;

	private final Executor spare;

	private final AtomicBoolean hasStandby = new AtomicBoolean();

	private final AtomicInteger workers = new AtomicInteger();

	private volatile long lastTakenAt;

	/**
	 * Creates an executor with no thread yet.
	 * @param spare does the work when the process can make no more threads
	 */
	ElasticExecutor(ThreadFactory factory, Executor spare) {
		this.spare = spare;
		this.threads = new ThreadPoolExecutor(0, Integer.MAX_VALUE, 1, TimeUnit.SECONDS, new SynchronousQueue<>(),
				factory);
	}

	@Override
	public void execute(Runnable task) {
		this.tasks.add(task);
		callStandby();
	}

	private void callStandby() {
		if (!this.tasks.isEmpty() && this.hasStandby.compareAndSet(false, true)) {
			try {
				this.threads.execute(this::standBy);
			}
			catch (OutOfMemoryError ex) {
				this.hasStandby.set(false);
				this.spare.execute(this::runNext);
			}
		}
	}

	private void runNext() {
		Runnable task = this.tasks.poll();
		if (task != null) {
			callStandby();
			task.run();
		}
	}

	private void standBy() {
		while (this.workers.get() > 0 && !this.tasks.isEmpty() && System.nanoTime() - this.lastTakenAt < PATIENCE) {
			LockSupport.parkNanos(GLANCE);
		}
		this.workers.incrementAndGet();
		this.lastTakenAt = System.nanoTime();
		this.hasStandby.set(false);
		try {
			for (Runnable task = this.tasks.poll(); task != null; task = this.tasks.poll()) {
				this.lastTakenAt = System.nanoTime();
				callStandby();
				task.run();
				// One task's interrupt must not reach the next.
				Thread.interrupted();
			}
		}
		finally {
			this.workers.decrementAndGet();
		}
	}

}
