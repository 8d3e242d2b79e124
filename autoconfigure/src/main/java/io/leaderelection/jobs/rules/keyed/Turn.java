package io.leaderelection.jobs.rules.keyed;

import org.jspecify.annotations.Nullable;

/**
 * What a worker is to do for a {@link Sweep}.
 */
public sealed interface Turn {

	/**
	 * Run the key, and tell the sweep how that ended.
	 *
	 * @param until later than {@code due} if the run stands for further due times
	 */
	record Start(Key key, KeyRules rules, long due, long until, int number) implements Turn {
	}

	/** Have the progress written before the sweep's next turn. */
	record Store(boolean forAnOrder) implements Turn {
	}

	/** It was too late for a run. */
	record Skipped(Key key, long due) implements Turn {
	}

	/** A run has died too often in a row. */
	record GivenUp(Key key, long due) implements Turn {
	}

	/**
	 * A run was owed for a key that has gone.
	 *
	 * @param key {@code null} if only its last owner knew it
	 */
	record Dropped(@Nullable String key, long due) {
	}

}
