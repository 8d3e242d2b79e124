package io.leaderelection.jobs.driver.keyed;

import io.leaderelection.election.scope.TermWork;
import io.leaderelection.jobs.rules.keyed.Sweep;

/**
 * A sweep, and the term in which it runs.
 */
final class OwnedSweep {

	final TermWork work;

	final long takenAt;

	Sweep sweep;

	/** It waits until a version above this one has been stored. */
	long waitsForVersionAbove;

	/** The number of the last reading of the keys that has ended for it, however. */
	long lastReading;

	/** How many of its attempts are in progress. */
	int attempts;

	OwnedSweep(Sweep sweep, TermWork work, long takenAt) {
		this.sweep = sweep;
		this.work = work;
		this.takenAt = takenAt;
	}

	boolean goesOn() {
		return this.work.term().shouldContinue();
	}

}
