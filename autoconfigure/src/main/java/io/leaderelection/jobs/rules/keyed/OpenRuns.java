package io.leaderelection.jobs.rules.keyed;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

import org.jspecify.annotations.Nullable;

/**
 * The open runs of one range, and the queues of those that wait for a worker or a time.
 */
final class OpenRuns {

	private final NavigableMap<Long, OpenRun> byPosition = new TreeMap<>();

	private final NavigableSet<OpenRun> pressing = new TreeSet<>(OpenRuns::soonestFirst);

	private final NavigableSet<OpenRun> yielding = new TreeSet<>(OpenRuns::soonestFirst);

	private final Set<Long> begun = new HashSet<>();

	/** When each attempt was announced, until it has ended. */
	private final Map<Long, Long> announced = new HashMap<>();

	private final Map<Long, Long> lastChances = new HashMap<>();

	private long lastAnnouncedAt;

	private int announcedInQueue;

	private static int soonestFirst(OpenRun one, OpenRun other) {
		int byTime = Long.compare(one.readyAt(), other.readyAt());
		return (byTime != 0) ? byTime : Long.compare(one.position(), other.position());
	}

	/**
	 * Adds a run, or replaces its key's.
	 * @param runnable whether its key has rules to run it by
	 */
	void put(OpenRun run, boolean runnable) {
		dequeue(this.byPosition.put(run.position(), run));
		if (!run.tries().running()) {
			clearOfSuspicion(run);
		}
		if (runnable && run.isOwed() && !hasBegun(run)) {
			queue(run.yields()).add(run);
			this.announcedInQueue += run.tries().running() ? 1 : 0;
		}
	}

	void remove(OpenRun run) {
		dequeue(this.byPosition.remove(run.position()));
		clearOfSuspicion(run);
	}

	private void dequeue(@Nullable OpenRun run) {
		if (run != null && queue(run.yields()).remove(run) && run.tries().running()) {
			this.announcedInQueue--;
		}
	}

	private void clearOfSuspicion(OpenRun run) {
		if (this.announced.remove(run.position()) != null) {
			this.lastChances.remove(run.position());
		}
	}

	void announce(OpenRun run, long now) {
		this.announced.put(run.position(), now);
		this.lastAnnouncedAt = now;
		if (run.isOnItsLastChance()) {
			this.lastChances.put(run.position(), now);
		}
		put(run, true);
	}

	void begin(OpenRun run) {
		this.begun.add(run.position());
		put(run, false);
	}

	/** The run whose attempt has ended, which the caller must put back or remove. */
	OpenRun end(long position) {
		this.begun.remove(position);
		return Objects.requireNonNull(get(position));
	}

	boolean hasBegun(OpenRun run) {
		return this.begun.contains(run.position());
	}

	@Nullable OpenRun get(long position) {
		return this.byPosition.get(position);
	}

	/** By position. It changes with them. */
	Collection<OpenRun> all() {
		return this.byPosition.values();
	}

	/** By the time at which they may begin. */
	NavigableSet<OpenRun> queue(boolean ofThoseThatYield) {
		return ofThoseThatYield ? this.yielding : this.pressing;
	}

	/** The first time still to come at which one may begin. */
	long nextReadyAt(long now) {
		OpenRun present = OpenRun.of(Long.MAX_VALUE, OpenRun.Kind.SCHEDULED, now, now, 0);
		return Math.min(readyAt(this.pressing.higher(present)), readyAt(this.yielding.higher(present)));
	}

	private static long readyAt(@Nullable OpenRun run) {
		return (run != null) ? run.readyAt() : Sweep.NEVER;
	}

	Suspects suspects(long now) {
		if (this.announced.isEmpty()) {
			return Suspects.NONE;
		}
		long recent = now - Suspects.CLEARED_AFTER;
		return new Suspects(this.announcedInQueue, this.lastAnnouncedAt > recent,
				this.lastChances.values().stream().anyMatch((at) -> at > recent));
	}

}
