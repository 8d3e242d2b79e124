package io.leaderelection.shards.rules;

import java.util.Set;

/**
 * What a member says of itself in its Lease. It promises never to start a shard outside
 * {@code holds} on the word of a table up to {@code seen}, so an old report is still
 * true.
 *
 * @param member the member's ID, since a Lease keeps the notes of its former holder
 * @param wants the count that it is configured with, or 0 if it is leaving or its pod is
 * @param seen the serial of the latest table that it has followed
 * @param holds the shards whose work may be running
 * @param refuses the shards that it has stepped down from, and does not want for now
 * @param revision as in {@link ShardSettings}, or empty if its release does not say
 */
record MemberReport(String member, int wants, long seen, Set<Integer> holds, Set<Integer> refuses, Condition condition,
		String revision) {

	/** Whether its member will still start a shard. */
	boolean isWilling() {
		return this.wants > 0 || this.condition.rank() == Rank.TERMINATING;
	}

	/** A member of 0.2.0 shows a failure only by refusing the shard. */
	Set<Integer> failing() {
		return (this.condition.period() > 0) ? this.condition.failing() : this.refuses;
	}

}
