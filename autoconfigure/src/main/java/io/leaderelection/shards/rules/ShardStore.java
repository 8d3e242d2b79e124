package io.leaderelection.shards.rules;

import java.util.function.Consumer;

import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;

/**
 * Where the table and the member Leases are kept. They share one order of versions.
 */
public interface ShardStore {

	/** As {@link LeaseStore#execute}, for the Lease at a place. */
	Reply execute(int place, Request request);

	/** A consistent read of all of them, or a failure. */
	ShardUpdate list();

	/** As {@link LeaseStore#watch}, for all of them. */
	LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate> listener);

}
