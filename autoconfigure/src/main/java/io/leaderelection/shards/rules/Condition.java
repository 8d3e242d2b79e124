package io.leaderelection.shards.rules;

import java.util.Set;

/**
 * The part of a {@link MemberReport} that says how its member fares. Only where shards go
 * depends on it, never whether they may.
 *
 * @param period the time between its renewals, or 0 if its release does not say
 * @param failing the shards that it holds and whose tasks keep failing
 * @param proof how long those must run without a failure to count as sound
 * @param avoids the shards that failed here and, as far as it knows, nowhere else
 * @param tries the one shard, if any, with which a failing member asks to be tried again
 */
record Condition(Rank rank, long period, Set<Integer> failing, long proof, Set<Integer> avoids, Set<Integer> tries) {

	static final Condition UNTOLD = new Condition(Rank.ABLE, 0, Set.of(), 0, Set.of(), Set.of());

	/** Whether the leader should hear of the change now, and not with a renewal. */
	boolean isUrgentAfter(Condition before) {
		// An application turns unready as it shuts down, when its release says more.
		return (this.rank != before.rank && this.rank != Rank.UNREADY) || !this.avoids.equals(before.avoids)
				|| !this.tries.equals(before.tries);
	}

}
