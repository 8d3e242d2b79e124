package io.leaderelection.queue.rules;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

import io.leaderelection.election.rules.Timings;

/**
 * The keys that were added, but are another replica's to handle. That one may die first,
 * and a deleted object is in no list that its successor could ask for.
 */
final class RecentKeys {

	static final int MOST = 100_000;

	static final long KEPT_FOR = 15 * 60 * Timings.SECOND;

	/** Oldest first, each with the {@link #served} time of its last add. */
	private final Map<String, Long> addedAt = new LinkedHashMap<>();

	/** A clock that runs only while every key has an owner. */
	private long served;

	void remember(String key) {
		this.addedAt.remove(key);
		this.addedAt.put(key, this.served);
		if (this.addedAt.size() > MOST) {
			this.addedAt.remove(this.addedAt.keySet().iterator().next());
		}
	}

	/**
	 * Lets time pass in which the owners could work.
	 * @param leaseDuration for how long a dead owner can seem to
	 */
	void age(long nanos, long leaseDuration) {
		this.served += nanos;
		Iterator<Long> oldestFirst = this.addedAt.values().iterator();
		while (oldestFirst.hasNext() && this.served - oldestFirst.next() > KEPT_FOR + leaseDuration) {
			oldestFirst.remove();
		}
	}

	/** Removes keys, and gives the newest first: those are the least likely done. */
	List<String> take(Predicate<String> wanted) {
		List<String> taken = new ArrayList<>(keys().filter(wanted).toList());
		taken.forEach(this.addedAt::remove);
		Collections.reverse(taken);
		return taken;
	}

	Stream<String> keys() {
		return this.addedAt.keySet().stream();
	}

}
