package io.leaderelection.shards.rules;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Urgency;

/**
 * What the {@link Sharder} asks of its driver.
 */
public sealed interface ShardEffect {

	/** Sends a request for the Lease at a place. */
	record Send(int place, Request request) implements ShardEffect {
	}

	record ListAll(long feedId) implements ShardEffect {
	}

	/** Replaces the watch. */
	record Watch(long feedId, long afterVersion) implements ShardEffect {
	}

	/** Starts a shard's work. No shard of another count is held. */
	record Grant(int shard, int count, LeaseTerm term) implements ShardEffect {
	}

	/** Once per term. {@link ShardInput.WorkStopped} must follow. */
	record Revoke(int shard, Reason reason, String cause) implements ShardEffect {
	}

	record Interrupt(int shard, Urgency urgency) implements ShardEffect {
	}

	/** Lets another replica lead, since this one cannot plan. */
	record GiveWay() implements ShardEffect {
	}

	/** Ends the process, because others may soon start beside its work. */
	record Halt() implements ShardEffect {
	}

}
