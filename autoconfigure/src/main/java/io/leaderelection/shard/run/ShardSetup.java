package io.leaderelection.shard.run;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;

import io.leaderelection.LeaderTask;
import io.leaderelection.runtime.Audience;
import io.leaderelection.runtime.NamedTask;
import io.leaderelection.shard.ShardSettings;

/**
 * Everything about shards that is settled anew each time the election starts.
 *
 * @param tasks gives the tasks to run in each term of a shard
 * @param adopt names a task that the application has registered for a key
 * @param permissionsAdvice what to add to a refusal in the log
 */
public record ShardSetup(ShardSettings settings, ShardCalls store, IntFunction<List<NamedTask>> tasks,
		Function<LeaderTask, NamedTask> adopt, Audience audience, String permissionsAdvice) {
}
