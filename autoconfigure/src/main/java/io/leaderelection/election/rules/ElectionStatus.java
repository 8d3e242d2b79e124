package io.leaderelection.election.rules;

import java.util.OptionalLong;

import org.jspecify.annotations.Nullable;

/**
 * A snapshot for everything that reports on the election.
 *
 * @param leader who leads, as far as this replica can tell
 * @param leaderAddress where that leader says it can be reached
 * @param leaderContainer where the holder says it runs
 * @param leaderHasShards whether the holder is known to take part in shards
 * @param candidate whether this replica has the Lease, leader work or a wish to get them
 * @param lost whether a term was lost and this replica does not rejoin
 * @param renewedAt when the last renewal by any holder was seen
 * @param problem what is wrong now
 * @param failures how many requests have failed
 * @param watchId changes whenever the watch is reopened
 */
public record ElectionStatus(State state, Access access, @Nullable String leader, @Nullable String leaderAddress,
		@Nullable ContainerRef leaderContainer, boolean leaderHasShards, boolean candidate, boolean lost,
		OptionalLong renewedAt, @Nullable Failure problem, long failures, long watchId) {

	public static final ElectionStatus NOT_STARTED = new ElectionStatus(new State.Stopped(false), Access.PENDING, null,
			null, null, false, false, false, OptionalLong.empty(), null, 0, 0);

	/** Whether leader work has outlasted the drain timeout and still runs. */
	public boolean workOverdue() {
		return this.state instanceof State.Overdue
				|| (this.state instanceof State.Lost lost && lost.overdueAt().isEmpty());
	}

	/**
	 * What is known of this replica's right to write the Lease.
	 */
	public enum Access {

		/** The first attempt is not over. */
		PENDING,

		/** No attempt has had a clear answer. */
		UNKNOWN,

		/** Refused, and never yet permitted. */
		REFUSED,

		PERMITTED

	}

}
