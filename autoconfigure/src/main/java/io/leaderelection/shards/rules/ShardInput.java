package io.leaderelection.shards.rules;

import io.leaderelection.Term;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;

/**
 * What the {@link Sharder} can be told.
 */
public sealed interface ShardInput {

	/** The outcome of a {@link ShardEffect.Send}. */
	record Replied(Request request, Reply reply) implements ShardInput {
	}

	/** What comes of a {@link ShardEffect.ListAll} or a {@link ShardEffect.Watch}. */
	record Fed(long feedId, ShardUpdate update) implements ShardInput {
	}

	/** The election has changed. */
	record LeaderIs(Leader leader) implements ShardInput {
	}

	/** What the election's observers have found out about pods. */
	record Found(Input.Finding finding) implements ShardInput {
	}

	/**
	 * Hands a shard over, unless that term is over.
	 *
	 * @param backOff how long not to take it back
	 */
	record StepDown(int shard, Term term, long backOff, String cause) implements ShardInput {
	}

	/**
	 * A shard's task has failed, and will be restarted.
	 *
	 * @param repeated whether it had failed just before, too
	 * @param restartAt when its next run begins
	 * @param proof how long that run must last for the task to count as sound
	 */
	record TaskFailed(int shard, Term term, boolean repeated, long restartAt, long proof) implements ShardInput {
	}

	/** This replica has renewed the election's Lease. */
	record LeaderRenewed() implements ShardInput {
	}

	/** Ends a shard's back-off. */
	record Welcome(int shard) implements ShardInput {
	}

	/** All work of a revoked shard, listeners included, has ended. */
	record WorkStopped(int shard) implements ShardInput {
	}

	/** Gives every shard back, for good, but goes on following the table. */
	record Leave() implements ShardInput {
	}

	/** Gives every shard back, and then ends. */
	record ShutDown() implements ShardInput {
	}

	enum Leader {

		SELF,

		/** Another replica with shards, or nobody. */
		ELSEWHERE,

		/** A replica that runs, as the leader, what others would run as owners. */
		WITHOUT_SHARDS

	}

}
