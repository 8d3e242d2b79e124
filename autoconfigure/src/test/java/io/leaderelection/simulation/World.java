package io.leaderelection.simulation;

import java.util.List;
import java.util.PriorityQueue;

import io.leaderelection.election.rules.Timings;

/**
 * Virtual time, the source of all randomness, and the history of a run.
 */
final class World extends Dice {

	static final long SECOND = Timings.SECOND;

	static final long MILLI = SECOND / 1000;

	private final PriorityQueue<Event> events = new PriorityQueue<>();

	private final StringBuilder history;

	/** No short fault begins or lasts beyond this time. */
	final long calmAt;

	private long now;

	private long sequence;

	private long mostEvents = 200_000;

	private String violation;

	World(long seed, long calmAt, StringBuilder history) {
		super(seed);
		this.calmAt = calmAt;
		this.history = history;
	}

	long now() {
		return this.now;
	}

	boolean isCalm() {
		return this.now >= this.calmAt;
	}

	void after(long delay, Runnable action) {
		this.events.add(new Event(this.now + Math.max(delay, 0), this.sequence++, action));
	}

	void runUntil(long end) {
		while (this.violation == null && !this.events.isEmpty() && this.events.peek().at() <= end) {
			Event event = this.events.poll();
			this.now = event.at();
			event.action().run();
			if (this.sequence > this.mostEvents) {
				fail("a replica spins");
			}
		}
		this.now = Math.max(this.now, end);
	}

	void allowMoreEvents(long count) {
		this.mostEvents += count;
	}

	/** Ends the run. It does not throw, since the runtime would catch that. */
	void fail(String violation) {
		if (this.violation == null) {
			this.violation = violation;
			note("referee", "VIOLATION:", violation);
		}
	}

	String violation() {
		return this.violation;
	}

	/** How long a fault lasts: often short, sometimes beyond any lease. */
	long faultLength() {
		return faultLength(this);
	}

	long faultLength(Dice dice) {
		long longest = dice.pick(List.of(SECOND, 6 * SECOND, 40 * SECOND));
		return Math.max(0, Math.min(dice.between(0, longest), this.calmAt - this.now));
	}

	void note(Object who, String what, Object detail) {
		if (this.history != null) {
			this.history.append("%9.4f  %-10s %s %s%n".formatted(this.now / 1e9, who, what, detail));
		}
	}

	private record Event(long at, long sequence, Runnable action) implements Comparable<Event> {

		@Override
		public int compareTo(Event other) {
			return (this.at != other.at) ? Long.compare(this.at, other.at)
					: Long.compare(this.sequence, other.sequence);
		}

	}

}
