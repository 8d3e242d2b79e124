package io.leaderelection.jobs.rules.keyed;

/**
 * What a worker is to do for a {@link Sweep}.
 */
public sealed interface Turn {

	/** Run the key, and tell the sweep how that ended. */
	record Start(Key key, KeyRules rules, long due, int number) implements Turn {
	}

	/** Have the progress written before the sweep's next turn. */
	record Store() implements Turn {
	}

	/** It was too late for a run. */
	record Skipped(Key key, long due) implements Turn {
	}

	/** A run has died too often in a row. */
	record GivenUp(Key key, long due) implements Turn {
	}

}
