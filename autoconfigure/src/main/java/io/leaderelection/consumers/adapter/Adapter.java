package io.leaderelection.consumers.adapter;

import java.util.Optional;

/**
 * Something in a component that takes messages, or fires jobs, on threads of its own.
 */
public interface Adapter {

	/**
	 * Called before each start. The hook that feeds the result is added the first time,
	 * beside the application's own. It stays, to refuse calls that come after a term. One
	 * that has no calls to count needs none.
	 */
	default CallsInFlight hook() {
		return new CallsInFlight();
	}

	/**
	 * Stops it from taking more. Calls are still admitted meanwhile, and may outlast
	 * this.
	 */
	default void stopTaking(CallsInFlight calls) {
	}

	/** Whether it has stopped working for good, whatever its component says. */
	default boolean hasDied() {
		return false;
	}

	/** Gives back the messages that it has fetched before its first start. */
	default void release() {
	}

	/** Present if some of its work ends where no hook sees it. */
	default Optional<Objection> blindSpot() {
		return Optional.empty();
	}

	/** Present if it must lose or repeat work, by a setting that no task can change. */
	default Optional<Objection> flaw() {
		return Optional.empty();
	}

}
