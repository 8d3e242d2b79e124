package io.leaderelection.sample;

import java.util.concurrent.TimeUnit;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.leaderelection.LeaderTask;
import io.leaderelection.Term;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.stereotype.Component;

/**
 * Continuous leader work: replaces a missing credential without waiting for the schedule.
 */
@Component
class CredentialGuard implements LeaderTask {

	private static final Logger logger = LoggerFactory.getLogger(CredentialGuard.class);

	private final CredentialStore store;

	private final CredentialRotation rotation;

	CredentialGuard(CredentialStore store, CredentialRotation rotation) {
		this.store = store;
		this.rotation = rotation;
	}

	@Override
	public void run(Term term) throws InterruptedException {
		while (term.shouldContinue()) {
			TimeUnit.SECONDS.sleep(2);
			try {
				if (this.store.read().isEmpty()) {
					this.rotation.rotate(term);
				}
			}
			catch (KubernetesClientException ex) {
				// Throwing would step down, which does not mend the API server.
				logger.warn("Cannot check the credential: {}", ex.getMessage());
			}
		}
	}

}
