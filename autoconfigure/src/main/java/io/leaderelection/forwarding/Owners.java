package io.leaderelection.forwarding;

import java.net.URI;
import java.util.Optional;

import org.jspecify.annotations.Nullable;

/**
 * What forwarding needs to know of the election. No key stands for the leader's work.
 */
interface Owners {

	Optional<Owner> of(@Nullable String key);

	/** Whether this replica would admit a call now. */
	boolean admits(@Nullable String key);

	/** What this replica has published. */
	String ownSecret();

	/** Whether this replica's web server is soon to stop. */
	default boolean isLeaving() {
		return false;
	}

	/**
	 * One process that holds work.
	 *
	 * @param secret absent if it runs 0.3.0, or has forwarding off
	 */
	record Owner(URI address, @Nullable String secret) {
	}

}
