package io.leaderelection.jobs.driver.keyed;

import io.leaderelection.election.scope.TermWork;
import io.leaderelection.jobs.rules.keyed.Sweep;

/**
 * A sweep, and the term in which it runs.
 */
final class OwnedSweep {

	final Sweep sweep;

	final TermWork work;

	final long takenAt;

	/** It waits until a version above this one has been stored. */
	long waitsForVersionAbove;

	OwnedSweep(Sweep sweep, TermWork work, long takenAt) {
		this.sweep = sweep;
		this.work = work;
		this.takenAt = takenAt;
	}

	boolean goesOn() {
		return this.work.term().shouldContinue();
	}

}
