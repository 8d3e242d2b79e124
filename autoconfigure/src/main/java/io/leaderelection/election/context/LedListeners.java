package io.leaderelection.election.context;

/**
 * The bean by which a feature says which listeners run only on the leader.
 */
public interface LedListeners {

	/** Whether a task runs the listener. Not to be asked before Spring starts beans. */
	boolean includes(String id);

}
