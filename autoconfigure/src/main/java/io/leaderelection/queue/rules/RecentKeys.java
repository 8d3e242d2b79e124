package io.leaderelection.queue.rules;

import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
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

	/** Each key's last add, oldest first. */
	private final Map<String, Add> addedAt = new LinkedHashMap<>();

	private long adds;

	/** A clock that runs only while every key has an owner. */
	private long served;

	/** The adds before this one have been given by {@link #news}. */
	private long firstNew;

	/**
	 * Notes an add.
	 * @param unfinished whether this replica was to run it, and has not
	 */
	void remember(String key, boolean unfinished) {
		Add former = this.addedAt.remove(key);
		boolean stillUnfinished = former != null && former.unfinished() && former.number() >= this.firstNew;
		this.addedAt.put(key, new Add(this.adds++, this.served, unfinished || stillUnfinished));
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
		Iterator<Add> oldestFirst = this.addedAt.values().iterator();
		while (oldestFirst.hasNext() && this.served - oldestFirst.next().served() > KEPT_FOR + leaseDuration) {
			oldestFirst.remove();
		}
	}

	/** Removes keys, and gives each with a number that grows from add to add. */
	Map<String, Long> take(Predicate<String> wanted) {
		Map<String, Long> taken = new LinkedHashMap<>();
		this.addedAt.forEach((key, add) -> {
			if (wanted.test(key)) {
				taken.put(key, add.number());
			}
		});
		taken.keySet().forEach(this.addedAt::remove);
		return taken;
	}

	/**
	 * The keys added since the last call, latest first, and whether each is unfinished.
	 */
	Map<String, Boolean> news() {
		Map<String, Boolean> news = new LinkedHashMap<>();
		this.addedAt.entrySet()
			.stream()
			.filter((each) -> each.getValue().number() >= this.firstNew)
			.sorted(Comparator.comparingLong((each) -> -each.getValue().number()))
			.forEach((each) -> news.put(each.getKey(), each.getValue().unfinished()));
		this.firstNew = this.adds;
		return news;
	}

	Stream<String> keys() {
		return this.addedAt.keySet().stream();
	}

	private record Add(long number, long served, boolean unfinished) {
	}

}
