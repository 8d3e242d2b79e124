package io.leaderelection.queue.driver;

import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

/**
 * Whose a queue's keys are: the leader's, or their shards' owners'.
 */
public interface Ownership {

	/** The work of this replica's latest term for the key, which may be over. */
	@Nullable TermWork workOf(String key);

	/** Whether every key has an owner, given that a leader renews its Lease. */
	default boolean isComplete() {
		return true;
	}

}
