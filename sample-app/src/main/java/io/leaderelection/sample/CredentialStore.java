package io.leaderelection.sample;

import java.util.Optional;

interface CredentialStore {

	Optional<Credential> read();

	/**
	 * Stores the credential, unless a later term has written or someone else is writing.
	 */
	boolean write(Credential credential);

}
