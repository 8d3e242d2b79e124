package io.leaderelection.election.driver;

import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.LeaseRecord;

/**
 * An observer that keeps something in the Leases which this replica holds: the leader's,
 * and with shards its own as a member. It is asked before each renewal and release, so
 * the compare-and-set that protects a term protects its notes too, and a release carries
 * whatever the term's work did. To have a Lease renewed early, tell the election
 * {@link Input.WriteNow}.
 * <p>
 * These methods are called on the threads that talk to the store, and never on the loop.
 */
public interface NoteSource extends ElectionObserver {

	/** If this throws, the Lease is written all the same. */
	void addTo(NextWrite write);

	/** Is shown each record of any Lease, before the rules act on it. */
	default void saw(LeaseRecord lease) {
	}

	/** This replica has written the first record of a new term. */
	default void acquired(Role role) {
	}

	/** As what this replica holds a Lease. */
	enum Role {

		LEADER, MEMBER

	}

}
