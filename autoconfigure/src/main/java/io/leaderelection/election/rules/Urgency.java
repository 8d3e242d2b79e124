package io.leaderelection.election.rules;

/**
 * Why leader work is asked to stop. Each reaches the work of those before it too.
 */
public enum Urgency {

	/** A handover. It stops the work that would run all term, and lets calls finish. */
	DRAIN,

	/** The term is lost. Only the work that cleans up after it is left alone. */
	LOSS,

	/** The drain timeout has passed. */
	OVERDUE;

	public boolean reaches(Urgency threshold) {
		return compareTo(threshold) >= 0;
	}

}
