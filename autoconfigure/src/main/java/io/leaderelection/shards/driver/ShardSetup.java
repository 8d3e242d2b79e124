package io.leaderelection.shards.driver;

import java.util.List;
import java.util.function.IntFunction;

import io.leaderelection.election.driver.StoreCalls;
import io.leaderelection.election.scope.EventListeners;
import io.leaderelection.election.scope.NamedState;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.WorkMonitor;
import io.leaderelection.shards.rules.ShardSettings;
import io.leaderelection.shards.rules.ShardStore;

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
