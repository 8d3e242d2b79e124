package io.leaderelection.queue.driver;

import java.util.HashSet;
import java.util.Set;

import io.leaderelection.election.scope.TermView;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;

/**
 * A queue's part in one term. Its permit holds the term until the queue has left it. The
 * driver's lock guards it.
 */
final class Tenure {

	final TermWork work;

	final WorkPermit permit;

	final long beganAt;

	/** What is still to run in {@link Phase#FINISHING}. */
	final Set<String> lastKeys = new HashSet<>();

	volatile Phase phase = Phase.UNLISTED;

	Tenure(TermWork work, WorkPermit permit, long beganAt) {
		this.work = work;
		this.permit = permit;
		this.beganAt = beganAt;
	}

	boolean mayRun(String key) {
		return (this.phase == Phase.OPEN) ? this.work.term().shouldContinue()
				: isFinishing() && this.lastKeys.contains(key);
	}

	/** For a run that starts now. */
	TermView term() {
		boolean isLastRun = this.phase == Phase.FINISHING;
		return new TermView(this.work) {

			@Override
			public boolean shouldContinue() {
				return isLastRun ? isFinishing() : this.term.shouldContinue();
			}

		};
	}

	private boolean isFinishing() {
		return this.phase == Phase.FINISHING && this.work.term().isValid();
	}

	enum Phase {

		/**
		 * Nothing runs until the keys are listed, which shows that caches have synced.
		 */
		UNLISTED,

		OPEN,

		/** The drain has begun, and the keys are listed once more. */
		PARTING,

		/** Only keys that no longer exist run. A successor may never hear of them. */
		FINISHING,

		OVER

	}

}
