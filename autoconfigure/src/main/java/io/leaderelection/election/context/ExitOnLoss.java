package io.leaderelection.election.context;

import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.rules.ElectionStatus;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContext;

/**
 * Carries out {@code on-lost: exit}.
 */
final class ExitOnLoss implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(ExitOnLoss.class);

	private final ApplicationContext context;

	private final Election election;

	private boolean exiting;

	ExitOnLoss(ApplicationContext context, Election election) {
		this.context = context;
		this.election = election;
	}

	@Override
	public void changed(ElectionStatus status) {
		if (status.lost() && this.election.isRunning() && !this.exiting) {
			this.exiting = true;
			logger.error("Exiting, because leadership was lost and leader-election.on-lost is exit");
			// A thread that no shutdown hook waits for, since System.exit waits for them
			// all.
			Thread thread = new Thread(() -> System.exit(SpringApplication.exit(this.context, () -> 1)),
					"leader-election-exit");
			// As a daemon, it would let the JVM end with code 0 once the context has
			// closed.
			thread.setDaemon(false);
			thread.start();
		}
	}

}
