package io.leaderelection;

import org.springframework.context.Lifecycle;

/**
 * The service behind the static methods of {@link LeaderTask}. The starter provides it.
 * Applications neither call nor implement it, and no compatibility is promised.
 */
public interface LeaderTaskFactory {

	LeaderTask of(Lifecycle component);

	LeaderTask ofListener(String id);

	LeaderTask restarting(LeaderTask task);

}
