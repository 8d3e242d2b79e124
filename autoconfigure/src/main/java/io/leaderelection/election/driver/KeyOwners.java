package io.leaderelection.election.driver;

import java.util.Optional;

import io.leaderelection.election.rules.Signature;

/**
 * The bean that tells who owns a key.
 */
public interface KeyOwners {

	/** What the key's owner says of itself, if one is known. */
	Optional<Signature> ownerOf(String key);

}
