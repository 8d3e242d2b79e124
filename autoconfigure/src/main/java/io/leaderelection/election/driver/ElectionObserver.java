package io.leaderelection.election.driver;

import java.time.Duration;
import java.util.Optional;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;

/**
 * Follows the election on behalf of the starter itself. Apart from {@link #started}, all
 * observers share one thread, which neither renews the Lease nor runs the application's
 * listeners. Only {@link #stopped} may block, and briefly.
 */
public interface ElectionObserver {

	/** Called first, on the thread that starts the election. */
	default void started(ElectionSettings settings, Inbox inbox) {
	}

	default void changed(ElectionStatus status) {
	}

	/**
	 * The notes or the orders in {@link Election#lease()} have changed, or its annex,
	 * which may show that an order is over.
	 */
	default void leaseChanged() {
	}

	default void granted(Term term) {
	}

	default void revoked(Term term, Reason reason, String cause) {
	}

	default void renewed(Duration latency, boolean success) {
	}

	/** Leader work has outlasted the drain timeout. */
	default void overdue(String work) {
	}

	/** The election has died, and will not work again in this process. */
	default void broken(Throwable cause) {
	}

	default void stopped() {
	}

	/** Why this replica must not get traffic yet. Called on any thread. */
	default Optional<String> unreadyBecause() {
		return Optional.empty();
	}

	/** Why pods cannot be watched. Called on any thread. */
	default Optional<String> podWatchError() {
		return Optional.empty();
	}

	/**
	 * An observer's way to the election, from any thread.
	 */
	interface Inbox {

		void tell(Input.Finding finding);

		/** Says that a part which the election depends on has died. */
		void fail(Throwable cause);

	}

}
