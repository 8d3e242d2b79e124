package io.leaderelection.spring.schedule;

import java.util.List;
import java.util.function.BiFunction;

import io.leaderelection.driver.ElectionObserver;
import io.leaderelection.scope.NamedTask;

/**
 * All that jobs add to one start of an election.
 *
 * @param shardTasks gives those of a shard, from its number and the count in force
 */
public record JobParts(List<ElectionObserver> observers, List<NamedTask> leaderTasks,
		BiFunction<Integer, Integer, List<NamedTask>> shardTasks) {

	JobParts(List<ElectionObserver> observers) {
		this(observers, List.of(), (shard, count) -> List.of());
	}

}
