package io.leaderelection.sample;

import java.util.UUID;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;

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

	@LeaderOnly
	@Scheduled(fixedDelayString = "${sample.rotation-period}")
	void rotate() {
		this.leadership.currentTerm().ifPresent((term) -> {
			if (this.store
				.write(new Credential(UUID.randomUUID().toString(), this.leadership.identity(), term.fencingToken()))) {
				logger.info("Rotated the credential with fencing token {}", term.fencingToken());
			}
			else {
				logger.warn("The rotation with fencing token {} was refused: a newer write came first",
						term.fencingToken());
			}
		});
	}

}
