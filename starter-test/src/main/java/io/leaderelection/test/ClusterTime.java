package io.leaderelection.test;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;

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

	/**
	 * It ends with so many too, since progress may wait for one to be stored and copied.
	 */
	private static final int LAST_RENEWALS = 5;

	/** Work that takes longer may be waiting for a renewal, so the Leases then go on. */
	private static final long LONGEST_STANDSTILL = Timings.SECOND;

	private static final long SHORTEST_GLANCE = 20_000;

	private final Thread ticker = Threads.named("test-cluster").newThread(this::followRealTime);

	final VirtualClock leases = new VirtualClock(() -> LockSupport.unpark(this.ticker));

	final VirtualClock calendar = new VirtualClock(() -> LockSupport.unpark(this.ticker));

	final DueWork work;

	private volatile Instant origin = Instant.now();

	private long turns;

	ClusterTime(DueWork work) {
		this.work = work;
	}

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
		awaitWork();
		liveUntil(Math.min(end, this.calendar.now() + LIVED_THROUGH));
		long lastStretch = end - LAST_RENEWALS * renewal;
		while (this.calendar.now() < lastStretch) {
			long before = this.turns;
			move(0, Math.min(lastStretch - this.calendar.now(), this.calendar.untilNextAlarm()));
			awaitWork();
			if (this.turns != before) {
				advanceLeases(renewal);
			}
		}
		liveUntil(end);
	}

	private void liveUntil(long end) {
		while (this.calendar.now() < end) {
			long step = Math.min(end - this.calendar.now(),
					Math.min(this.leases.untilNextAlarm(), this.calendar.untilNextAlarm()));
			move(step, step);
			awaitWork();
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
		this.work.forgetWhatIsDone();
	}

	/** As each step waits, and also for the terms and the replicas that are ending. */
	synchronized void awaitEndings() {
		await((replica) -> Stream.concat(replica.dueWork(), replica.endings()));
	}

	private void awaitWork() {
		await(ReplicaProcess::dueWork);
	}

	private void await(Function<ReplicaProcess, Stream<?>> awaited) {
		long began = System.nanoTime();
		long waited = 0;
		// Work sets its alarms before it ends, so they are looked at after it.
		while (!this.work.isDone(awaited, Duration.ofNanos(waited)) || hasDueAlarm()) {
			LockSupport.parkNanos(Math.min(SHORTEST_GLANCE + waited / 20, TICK));
			long step = System.nanoTime() - began - waited;
			waited += step;
			move((waited > LONGEST_STANDSTILL) ? Math.min(step, LONGEST_TICK) : 0, 0);
		}
	}

	private boolean hasDueAlarm() {
		return this.leases.untilNextAlarm() == 0 || this.calendar.untilNextAlarm() == 0;
	}

}
