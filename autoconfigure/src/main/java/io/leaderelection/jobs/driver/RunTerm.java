package io.leaderelection.jobs.driver;

import io.leaderelection.election.scope.TermView;
import io.leaderelection.election.scope.TermWork;

/**
 * The term as one attempt sees it. Code that returns in a drain may have finished or
 * given up, and the only sign is whether this has told it to stop. So only the
 * application may ask it.
 */
final class RunTerm extends TermView {

	private volatile boolean toldToStop;

	private volatile boolean timedOut;

	RunTerm(TermWork work) {
		super(work);
	}

	@Override
	public boolean shouldContinue() {
		boolean answer = this.term.shouldContinue();
		if (!answer) {
			this.toldToStop = true;
		}
		return answer && !this.timedOut;
	}

	void timeOut() {
		this.timedOut = true;
		this.given.interrupt();
	}

	boolean hasTimedOut() {
		return this.timedOut;
	}

	/** A loss and the drain timeout both end the term before they interrupt. */
	boolean wasCutShort() {
		return this.toldToStop || !this.term.isValid();
	}

}
