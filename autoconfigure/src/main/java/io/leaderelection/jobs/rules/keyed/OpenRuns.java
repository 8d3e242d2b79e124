package io.leaderelection.jobs.rules.keyed;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

import org.jspecify.annotations.Nullable;

/**
 * The open runs of one range, and the queue of those that wait for a worker or a time.
 */
final class OpenRuns {

	private final NavigableMap<Long, OpenRun> byPosition = new TreeMap<>();

	private final NavigableSet<OpenRun> queue = new TreeSet<>(
			Comparator.comparingLong(OpenRun::readyAt).thenComparingLong(OpenRun::position));

	private final Set<Long> begun = new HashSet<>();

	private int parked;

	/** Those whose attempt was announced, until it has ended. */
	private final Set<Long> announced = new HashSet<>();

	private int lastChances;

	/**
	 * Adds a run, or replaces its key's.
	 * @param runnable whether its key has rules to run it by
	 */
	void put(OpenRun run, boolean runnable) {
		forget(this.byPosition.put(run.position(), run));
		count(run, 1);
		if (!run.tries().running()) {
			this.announced.remove(run.position());
		}
		if (runnable && !hasBegun(run)) {
			this.queue.add(run);
		}
	}

	void remove(OpenRun run) {
		forget(this.byPosition.remove(run.position()));
		this.announced.remove(run.position());
	}

	private void forget(@Nullable OpenRun run) {
		if (run != null) {
			this.queue.remove(run);
			count(run, -1);
		}
	}

	private void count(OpenRun run, int change) {
		this.parked += run.isParked() ? change : 0;
		this.lastChances += (run.isOnItsLastChance() && run.tries().running()) ? change : 0;
	}

	void announce(OpenRun run) {
		this.announced.add(run.position());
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

	List<OpenRun> all() {
		return List.copyOf(this.byPosition.values());
	}

	/** By the time at which they may begin. */
	NavigableSet<OpenRun> queue() {
		return this.queue;
	}

	int parked() {
		return this.parked;
	}

	int unparked() {
		return this.byPosition.size() - this.parked;
	}

	Suspects suspects() {
		if (this.announced.isEmpty()) {
			return Suspects.NONE;
		}
		return (this.lastChances > 0) ? Suspects.LAST_CHANCE : Suspects.SOME;
	}

}
