package io.leaderelection.shards.rules;

import java.util.Locale;

/**
 * How fit a member says it is to run shards, from best to worst. Shards go to the best
 * rank that has a member. The names are part of a stored format.
 */
public enum Rank {

	ABLE,

	/** The application does not accept traffic yet, or any more. */
	UNREADY,

	/** Tasks that failed here run well on others. */
	FAILING,

	/** Its pod is being deleted. */
	TERMINATING,

	/** It can write but cannot see the table, so it is never given a shard. */
	DEAF;

	boolean isWorseThan(Rank other) {
		return compareTo(other) > 0;
	}

	/** Whether somebody should look into it. */
	public boolean isFault() {
		return this == FAILING || this == DEAF;
	}

	/** Why a member has a rank that is a fault. */
	public String reason() {
		return (this == DEAF) ? "it can write its Lease, but cannot list or watch the others"
				: "tasks that fail on it run well on other replicas";
	}

	public String text() {
		return name().toLowerCase(Locale.ROOT);
	}

}
