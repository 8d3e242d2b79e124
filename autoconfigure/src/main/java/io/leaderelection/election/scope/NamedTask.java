package io.leaderelection.election.scope;

import java.util.function.Supplier;

import io.leaderelection.LeaderTask;
import org.jspecify.annotations.Nullable;

/**
 * A task, and what its thread, the log and the meters call it.
 *
 * @param key the one that it was registered for, if any
 * @param lookUp asked for each run, on the task's thread
 */
public record NamedTask(String name, @Nullable String key, Supplier<LeaderTask> lookUp, WorkMonitor monitor) {

	public NamedTask(String name, Supplier<LeaderTask> lookUp, WorkMonitor monitor) {
		this(name, null, lookUp, monitor);
	}

	/** A task whose runs are not observed. */
	public NamedTask(String name, LeaderTask task) {
		this(name, () -> task, WorkMonitor.NONE);
	}

}
