package io.leaderelection.shards;

import io.leaderelection.election.context.TestBackend;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.shards.rules.ShardStore;

/**
 * What the {@link TestBackend} bean also is, for a replica with shards.
 */
public interface TestShardBackend {

	ShardStore shardStore(Timings timings);

}
