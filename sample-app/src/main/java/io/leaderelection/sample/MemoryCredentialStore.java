package io.leaderelection.sample;

import java.util.Optional;

import org.jspecify.annotations.Nullable;

final class MemoryCredentialStore implements CredentialStore {

	private @Nullable Credential stored;

	@Override
	public synchronized Optional<Credential> read() {
		return Optional.ofNullable(this.stored);
	}

	@Override
	public synchronized boolean write(Credential credential) {
		if (this.stored != null && this.stored.fencingToken() > credential.fencingToken()) {
			return false;
		}
		this.stored = credential;
		return true;
	}

}
