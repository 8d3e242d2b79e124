package io.leaderelection.runtime;

import java.time.Duration;
import java.util.function.Consumer;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.ElectionStatus;
import io.leaderelection.election.Elector;

/**
 * Follows the election on behalf of the starter itself. All observers share one thread,
 * which neither renews the Lease nor runs the application's listeners. Only
 * {@link #stopped} may block, and briefly.
 */
public interface ElectionObserver {

	/**
	 * The election has started.
	 * @param elector runs an input on the election's own thread
	 */
	default void started(Consumer<Consumer<Elector>> elector) {
	}

	default void changed(ElectionStatus status) {
	}

	default void granted(Term term) {
	}

	default void revoked(Term term, Reason reason, String cause) {
	}

	default void renewed(Duration latency, boolean success) {
	}

	default void stopped() {
	}

}
