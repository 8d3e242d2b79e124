package io.leaderelection.spring.context;

import io.leaderelection.protocol.lease.Timings;
import io.leaderelection.protocol.shard.ShardStore;

/**
 * What the {@link TestBackend} bean also is, for a replica with shards.
 */
public interface TestShardBackend {

	ShardStore shardStore(Timings timings);

}
