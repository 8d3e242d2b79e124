package io.leaderelection.election.concurrent;

import java.util.OptionalLong;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * Takes a loop's turns on one thread.
 */
final class LoopThread implements Platform.LoopControl {

	/** Turns come at least this often, so that their absence shows. */
	private static final long LONGEST_REST = Timings.SECOND;

	private final Loop loop;

	private final LongSupplier clock;

	private final ThreadFactory threads;

	private final AtomicBoolean started = new AtomicBoolean();

	private volatile @Nullable Thread thread;

	private volatile boolean woken;

	private volatile boolean jvmMayExit;

	LoopThread(Loop loop, LongSupplier clock, ThreadFactory threads) {
		this.loop = loop;
		this.clock = clock;
		this.threads = threads;
	}

	@Override
	public void wake() {
		this.woken = true;
		if (this.started.compareAndSet(false, true)) {
			start();
		}
		LockSupport.unpark(this.thread);
	}

	@Override
	public void letJvmExit() {
		this.jvmMayExit = true;
		wake();
	}

	private void start() {
		Thread next = this.threads.newThread(this::run);
		// A follower with no web server has nothing else to keep its JVM alive.
		next.setDaemon(this.jvmMayExit);
		this.thread = next;
		next.start();
	}

	private void run() {
		for (OptionalLong wakeAt = turn(); wakeAt.isPresent(); wakeAt = turn()) {
			if (this.jvmMayExit && !Thread.currentThread().isDaemon()) {
				// A running thread cannot become a daemon, so another takes its place.
				start();
				return;
			}
			if (!this.woken) {
				LockSupport.parkNanos(Math.min(wakeAt.getAsLong() - this.clock.getAsLong(), LONGEST_REST));
			}
		}
	}

	private OptionalLong turn() {
		this.woken = false;
		// Someone else's interrupt would keep this thread from ever resting again.
		Thread.interrupted();
		return this.loop.turn();
	}

}
