package io.leaderelection.shard;

import java.util.function.Consumer;

import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.Reply;
import io.leaderelection.election.Request;

/**
 * Where the table and the member Leases are kept. They share one order of versions.
 */
public interface ShardStore {

	/** As {@link LeaseStore#execute}, for the Lease at a place. */
	Reply execute(int place, Request request);

	/** A consistent read of all of them, or a failure. */
	News list();

	/** As {@link LeaseStore#watch}, for all of them. */
	LeaseStore.Watch watch(long afterVersion, Consumer<News> listener);

}
