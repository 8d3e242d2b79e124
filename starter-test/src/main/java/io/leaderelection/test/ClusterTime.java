package io.leaderelection.test;

import java.time.Duration;
import java.time.Instant;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.Timings;

/**
 * The two clocks of a cluster: the one that Leases go by, and the calendar of its jobs.
 * Both follow real time until a test moves them. Whoever holds this object's lock takes
 * the turns of all replicas' loops.
 */
final class ClusterTime {

	private static final long TICK = Timings.SECOND / 200;

	/** So that a breakpoint never ends a term. */
	private static final long LONGEST_TICK = Timings.SECOND / 10;

	/** How much of a long advance the Leases live through, renewal by renewal. */
	private static final long LIVED_THROUGH = 300 * Timings.SECOND;

	/** The real time for which the clocks wait for work. It may be stuck on purpose. */
	private static final long PATIENCE = 3 * Timings.SECOND;

	private static final long GLANCE = 20_000;

	private final Thread ticker = Threads.named("test-cluster").newThread(this::followRealTime);

	final VirtualClock leases = new VirtualClock(() -> LockSupport.unpark(this.ticker));

	final VirtualClock calendar = new VirtualClock(() -> LockSupport.unpark(this.ticker));

	private final Queue<BooleanSupplier> awaited = new ConcurrentLinkedQueue<>();

	private volatile Instant origin = Instant.now();

	private long turns;

	void start() {
		this.ticker.start();
	}

	/** Returns the thread that is about to end. */
	Thread stop() {
		this.ticker.interrupt();
		return this.ticker;
	}

	Instant now() {
		return this.origin.plusNanos(this.calendar.now());
	}

	void setOrigin(Instant origin) {
		this.origin = origin;
	}

	/** Keeps a test from moving the clocks until something is done. */
	void waitFor(BooleanSupplier done) {
		this.awaited.add(done);
	}

	synchronized void countTurn() {
		this.turns++;
	}

	private void followRealTime() {
		long last = System.nanoTime();
		while (!Thread.currentThread().isInterrupted()) {
			LockSupport.parkNanos(TICK);
			synchronized (this) {
				long step = Math.min(System.nanoTime() - last, LONGEST_TICK);
				last = System.nanoTime();
				move(step, step);
			}
		}
	}

	/**
	 * Moves both clocks, from one alarm to the next.
	 * @param renewal how long the Leases go on whenever a job has news for them, once
	 * they no longer keep up with the calendar
	 */
	synchronized void advance(Duration duration, long renewal) {
		long end = this.calendar.now() + duration.toNanos();
		long leasesEnd = this.leases.now() + Math.min(duration.toNanos(), LIVED_THROUGH);
		awaitWork();
		while (this.leases.now() < leasesEnd) {
			long step = Math.min(leasesEnd - this.leases.now(),
					Math.min(this.leases.untilNextAlarm(), this.calendar.untilNextAlarm()));
			move(step, step);
			awaitWork();
		}
		while (this.calendar.now() < end) {
			long before = this.turns;
			move(0, Math.min(end - this.calendar.now(), this.calendar.untilNextAlarm()));
			awaitWork();
			if (this.turns != before) {
				advanceLeases(renewal);
			}
		}
	}

	/** Leaves the calendar where it is. */
	synchronized void advanceLeases(long nanos) {
		long end = this.leases.now() + nanos;
		awaitWork();
		while (this.leases.now() < end) {
			move(Math.min(end - this.leases.now(), this.leases.untilNextAlarm()), 0);
			awaitWork();
		}
	}

	private void move(long leaseNanos, long calendarNanos) {
		this.leases.move(leaseNanos);
		this.calendar.move(calendarNanos);
		this.awaited.removeIf(BooleanSupplier::getAsBoolean);
	}

	private void awaitWork() {
		long deadline = System.nanoTime() + PATIENCE;
		// Work sets its alarms before it ends, so they are looked at after it.
		while (!this.awaited.isEmpty() || this.leases.untilNextAlarm() == 0 || this.calendar.untilNextAlarm() == 0) {
			if (System.nanoTime() - deadline > 0) {
				this.awaited.clear();
				return;
			}
			LockSupport.parkNanos(GLANCE);
			move(0, 0);
		}
	}

}
