package io.leaderelection.shards;

import java.util.Objects;
import java.util.SortedSet;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.consumers.TasksForKeys;

/**
 * The application's view of the shards, which shows each task to {@link TasksForKeys}.
 */
class CheckedShards implements Shards {

	private final Shards shards;

	private final TasksForKeys tasks;

	CheckedShards(Shards shards, TasksForKeys tasks) {
		this.shards = shards;
		this.tasks = tasks;
	}

	@Override
	public int count() {
		return this.shards.count();
	}

	@Override
	public int shardOf(String key) {
		return this.shards.shardOf(key);
	}

	@Override
	public SortedSet<Integer> owned() {
		return this.shards.owned();
	}

	@Override
	public Leadership leadershipOf(String key) {
		return this.shards.leadershipOf(key);
	}

	@Override
	public Registration run(String key, LeaderTask task) {
		Registration known = this.tasks.add(Objects.requireNonNull(key, "A shard's key must not be null"),
				Objects.requireNonNull(task, "The task must not be null"));
		Registration running = this.shards.run(key, task);
		return () -> {
			running.close();
			known.close();
		};
	}

}
