package io.leaderelection.queue.rules;

import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

/**
 * One replica's keys of one queue. A key that was added stays here until a run of it
 * succeeds: it waits, runs, awaits a retry, or is among the {@link RecentKeys}. Times are
 * in nanoseconds.
 */
public final class Agenda {

	/** After so many keys in the order of the lanes, the oldest has a turn. */
	private static final int MOST_OVERTAKES = 16;

	private final int workers;

	private final Predicate<String> mayRun;

	private final Predicate<String> holdsHandover;

	/** A waiting key is in one lane, with the time from which it has waited. */
	private final Map<Lane, Map<String, Long>> lanes = new EnumMap<>(Lane.class);

	private final Map<String, Turn> running = new LinkedHashMap<>();

	private final Set<String> addedWhileRunning = new HashSet<>();

	private final Map<String, FailingKey> failing = new LinkedHashMap<>();

	private final RecentKeys recent = new RecentKeys();

	/** The order in which the keys of {@link Lane#RECENT} were added. */
	private final Map<String, Long> recency = new HashMap<>();

	private int overtakes;

	/**
	 * Creates an empty agenda.
	 * @param mayRun whether a key may start here now. Once that turns true for a key,
	 * {@link #takeOver} must follow.
	 * @param holdsHandover whether a handover waits for a key, which then goes first
	 */
	public Agenda(int workers, Predicate<String> mayRun, Predicate<String> holdsHandover) {
		this.holdsHandover = holdsHandover;
		this.workers = workers;
		this.mayRun = mayRun;
		Stream.of(Lane.values()).forEach((lane) -> this.lanes.put(lane, new LinkedHashMap<>()));
	}

	public void add(String key, long now) {
		add(key, now, false);
	}

	private void add(String key, long now, boolean hasRunHere) {
		if (this.running.containsKey(key)) {
			this.addedWhileRunning.add(key);
		}
		else if (this.mayRun.test(key)) {
			enter(Lane.EVENTS, key, now);
		}
		else {
			leaveToOwner(key, hasRunHere || awaitsRun(key));
		}
	}

	/**
	 * Begins on keys that may now run.
	 * @param listed those of them that exist
	 */
	public void takeOver(Collection<String> listed, long now) {
		Map<String, Long> taken = this.recent.take(this.mayRun);
		taken.keySet().forEach((key) -> enter(Lane.RECENT, key, now));
		// The newest are the least likely done, whichever shard brought them.
		Map<String, Long> waiting = new HashMap<>(lane(Lane.RECENT));
		this.recency.putAll(taken);
		this.recency.keySet().retainAll(waiting.keySet());
		lane(Lane.RECENT).clear();
		this.recency.entrySet()
			.stream()
			.sorted(Map.Entry.<String, Long>comparingByValue().reversed())
			.forEach((each) -> lane(Lane.RECENT).put(each.getKey(), waiting.getOrDefault(each.getKey(), now)));
		listed.forEach((key) -> enter(Lane.BACKLOG, key, now));
	}

	/** Ends a failing key's delay. */
	public void retry(String key, long now) {
		if (this.failing.containsKey(key)) {
			enter(Lane.RETRIES, key, now);
		}
	}

	/** A waiting key only moves forward. */
	private void enter(Lane usual, String key, long now) {
		if (this.running.containsKey(key)) {
			return;
		}
		Lane lane = this.holdsHandover.test(key) ? Lane.HANDOVER : usual;
		for (Lane other : Lane.values()) {
			if (other.compareTo(lane) > 0) {
				lane(other).remove(key);
			}
			else if (lane(other).containsKey(key)) {
				return;
			}
		}
		lane(lane).put(key, now);
	}

	/** Gives the key to run now, if any, and counts it as running. */
	public @Nullable String start() {
		for (Turn turn = next(); turn != null; turn = next()) {
			lane(turn.lane()).remove(turn.key());
			this.recency.remove(turn.key());
			if (this.mayRun.test(turn.key())) {
				this.running.put(turn.key(), turn);
				return turn.key();
			}
			if (turn.lane() != Lane.BACKLOG || this.failing.containsKey(turn.key())) {
				leaveToOwner(turn.key(), true);
			}
		}
		return null;
	}

	private @Nullable Turn next() {
		// Keys that fail slowly, as by a time-out, must leave a worker for the others.
		long retrying = this.running.values().stream().filter((turn) -> turn.lane() == Lane.RETRIES).count();
		boolean mayRetry = retrying < Math.max(1, this.workers - 1);
		List<Turn> heads = heads().filter((turn) -> mayRetry || turn.lane() != Lane.RETRIES).toList();
		this.overtakes = (heads.size() > 1 && this.overtakes <= MOST_OVERTAKES) ? this.overtakes + 1 : 0;
		return ((this.overtakes > MOST_OVERTAKES) ? heads.stream().min(Comparator.comparingLong(Turn::since))
				: heads.stream().findFirst())
			.orElse(null);
	}

	private Stream<Turn> heads() {
		return Stream.of(Lane.values()).filter((lane) -> !lane(lane).isEmpty()).map((lane) -> {
			Map.Entry<String, Long> first = lane(lane).entrySet().iterator().next();
			return new Turn(first.getKey(), lane, first.getValue());
		});
	}

	public void succeeded(String key, long now) {
		this.failing.remove(key);
		end(key, false, now);
	}

	/** Ends a run that was told to stop, and so may have left its work undone. */
	public void cutShort(String key, long now) {
		end(key, true, now);
	}

	/** Ends a run that threw. The caller is to {@link #retry} the key after its delay. */
	public FailingKey failed(String key, String error, long now) {
		FailingKey before = this.failing.get(key);
		FailingKey failure = (before != null) ? new FailingKey(key, before.inARow() + 1, before.since(), error)
				: new FailingKey(key, 1, Objects.requireNonNull(this.running.get(key)).since(), error);
		this.failing.put(key, failure);
		end(key, !this.mayRun.test(key), now);
		return failure;
	}

	private void end(String key, boolean again, long now) {
		this.running.remove(key);
		if (this.addedWhileRunning.remove(key) || again) {
			add(key, now, true);
		}
	}

	/** Stops waiting for the keys that may no longer run here. */
	public void letGo() {
		lane(Lane.BACKLOG).keySet().removeIf(this.mayRun.negate());
		Stream.of(lane(Lane.RECENT), this.failing, lane(Lane.EVENTS), lane(Lane.HANDOVER))
			.flatMap((keys) -> keys.keySet().stream())
			.filter(this.mayRun.negate().and((key) -> !this.running.containsKey(key)))
			.toList()
			.forEach((key) -> leaveToOwner(key, true));
	}

	private void leaveToOwner(String key, boolean unfinished) {
		this.lanes.values().forEach((lane) -> lane.remove(key));
		this.failing.remove(key);
		this.recent.remember(key, unfinished);
	}

	/** After {@link #letGo}, this has every key whose last add has had no full run. */
	public Stream<String> unfinished() {
		return Stream.concat(this.recent.keys(), this.running.keySet().stream());
	}

	/**
	 * After {@link #letGo}, gives the keys that have been left to other owners since the
	 * last call, and whether each is known to be unfinished. The latest come first.
	 */
	public Map<String, Boolean> newlyLeft() {
		Map<String, Boolean> left = this.recent.news();
		this.running.keySet().stream().filter(this.mayRun.negate()).forEach((key) -> left.put(key, true));
		return left;
	}

	/** Whether a key waits, runs or awaits a retry here. */
	public boolean awaitsRun(String key) {
		return this.running.containsKey(key) || this.failing.containsKey(key)
				|| this.lanes.values().stream().anyMatch((lane) -> lane.containsKey(key));
	}

	/** See {@link RecentKeys#age}. */
	public void age(long nanos, long leaseDuration) {
		this.recent.age(nanos, leaseDuration);
	}

	/** How many keys wait for a worker. */
	public int depth() {
		return this.lanes.values().stream().mapToInt(Map::size).sum();
	}

	public int running() {
		return this.running.size();
	}

	/** Those that have failed for longest come first. */
	public Collection<FailingKey> failing() {
		return this.failing.values();
	}

	/** Since when the oldest key has been due, be it waiting, running or failing. */
	public OptionalLong dueSince() {
		return Stream
			.concat(Stream.concat(heads(), this.running.values().stream()).map(Turn::since),
					failing().stream().limit(1).map(FailingKey::since))
			.mapToLong(Long::longValue)
			.min();
	}

	private Map<String, Long> lane(Lane lane) {
		return Objects.requireNonNull(this.lanes.get(lane));
	}

	/** In the order in which they are served. */
	private enum Lane {

		HANDOVER, EVENTS, RECENT, BACKLOG, RETRIES

	}

	private record Turn(String key, Lane lane, long since) {
	}

}
