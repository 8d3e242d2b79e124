package io.leaderelection.autoconfigure;

import java.util.Optional;

import io.leaderelection.election.LeaseStore;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.ElectionSettings;

/**
 * Where the election takes place.
 */
interface ElectionBackend extends AutoCloseable {

	ElectionSettings settings();

	LeaseStore store();

	/** Adds this backend's observers, before the election first starts. */
	void attach(Election election);

	/** Why this replica must not get traffic yet. */
	default Optional<String> unreadyBecause() {
		return Optional.empty();
	}

	@Override
	default void close() {
	}

}
