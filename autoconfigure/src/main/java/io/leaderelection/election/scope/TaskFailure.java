package io.leaderelection.election.scope;

import java.time.Instant;
import java.util.Optional;

/**
 * The latest failure of a task that has not run well since.
 *
 * @param error its class and message, cut to a line
 * @param inARow how many runs have failed since one last went well
 * @param nextTry empty if the task has cost its term, and waits for another
 * @param until when it is forgotten, on the platform's clock, unless it fails again
 */
public record TaskFailure(SupervisedTask task, String error, Instant at, int inARow, Optional<Instant> nextTry,
		long until) {

	/** A shard that has moved, or a key that was closed, takes its failure along. */
	boolean isCurrent() {
		return this.nextTry.isEmpty() || (this.task.term().shouldContinue() && !this.task.hasLoaded());
	}

}
