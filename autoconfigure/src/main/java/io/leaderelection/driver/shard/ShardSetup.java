package io.leaderelection.driver.shard;

import java.util.List;
import java.util.function.IntFunction;

import io.leaderelection.driver.StoreCalls;
import io.leaderelection.protocol.shard.ShardSettings;
import io.leaderelection.protocol.shard.ShardStore;
import io.leaderelection.scope.EventListeners;
import io.leaderelection.scope.NamedState;
import io.leaderelection.scope.NamedTask;
import io.leaderelection.scope.WorkMonitor;

/**
 * Everything about shards that is settled anew each time the election starts.
 *
 * @param tasks gives the tasks to run in each term of a shard
 * @param states what each term loads first
 * @param monitor observes the tasks that are registered for a key
 * @param permissionsAdvice what to add to a refusal in the log
 */
public record ShardSetup(ShardSettings settings, ShardStore store, StoreCalls calls, IntFunction<List<NamedTask>> tasks,
		List<NamedState<?>> states, WorkMonitor monitor, EventListeners listeners, String permissionsAdvice) {

}
