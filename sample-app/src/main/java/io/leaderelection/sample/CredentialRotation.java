package io.leaderelection.sample;

import java.util.UUID;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.Leadership;
import io.leaderelection.Term;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.stereotype.Component;

/**
 * Scheduled leader work.
 */
@Component
class CredentialRotation {

	private static final Logger logger = LoggerFactory.getLogger(CredentialRotation.class);

	private final Leadership leadership;

	private final CredentialStore store;

	CredentialRotation(Leadership leadership, CredentialStore store) {
		this.leadership = leadership;
		this.store = store;
	}

	@LeaderScheduled(name = "rotation", fixedDelay = "${sample.rotation-period}")
	void rotate(Term term) {
		long token = term.fencingToken();
		if (this.store.write(new Credential(UUID.randomUUID().toString(), this.leadership.identity(), token))) {
			logger.info("Rotated the credential with fencing token {}", token);
		}
		else {
			logger.warn("The rotation with fencing token {} was refused: a newer write came first", token);
		}
	}

}
