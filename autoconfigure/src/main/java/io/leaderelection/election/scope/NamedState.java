package io.leaderelection.election.scope;

import io.leaderelection.NotLeaderException;

/**
 * A state that each term of a shard loads, and what the log and the meters call it.
 *
 * @param <T> the state of one shard
 */
public record NamedState<T>(String name, ShardStateAccess<T> code, WorkMonitor monitor) {

	/** Its caller is unknown, and so may be work that has started. */
	public NotLeaderException refusal(String key) {
		return new NotLeaderException("The state " + this.name + " is there only inside the work of the key's shard, "
				+ "such as a @LeaderOnly method with that key, and this thread is in none", null, key, true);
	}

}
