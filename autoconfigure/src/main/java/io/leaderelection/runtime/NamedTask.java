package io.leaderelection.runtime;

import io.leaderelection.LeaderTask;

/**
 * A task, and what its thread and the log call it.
 */
public record NamedTask(String name, LeaderTask task) {
}
