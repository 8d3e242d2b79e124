package io.leaderelection.election.scope;

import java.util.List;

/**
 * The application's event listeners.
 */
@FunctionalInterface
public interface EventListeners {

	/** One call for each listener of the event, in their order. */
	List<Runnable> callsFor(Object event);

}
