package io.leaderelection.jobs.driver;

import java.util.concurrent.Executor;

import io.leaderelection.Term;
import io.leaderelection.election.scope.GivenWork;
import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

/**
 * The term as one attempt sees it. Code that returns in a drain may have finished or
 * given up, and the only sign is whether this has told it to stop. So only the
 * application may ask it.
 */
final class RunTerm implements Term {

	private final Term term;

	private final GivenWork given;

	private volatile boolean toldToStop;

	private volatile boolean timedOut;

	RunTerm(TermWork work) {
		this.term = work.term();
		this.given = new GivenWork(work, this);
	}

	@Override
	public long fencingToken() {
		return this.term.fencingToken();
	}

	@Override
	public boolean isValid() {
		return this.term.isValid();
	}

	@Override
	public boolean shouldContinue() {
		boolean answer = this.term.shouldContinue();
		if (!answer) {
			this.toldToStop = true;
		}
		return answer && !this.timedOut;
	}

	@Override
	public Executor executor(Executor threads) {
		return this.given.executor(threads);
	}

	/**
	 * Waits for what the run has given to its executors, and returns the run's failure.
	 */
	@Nullable Throwable awaitEnd(@Nullable Throwable thrown) {
		Throwable ofTask = this.given.awaitEnd();
		return (thrown != null) ? thrown : ofTask;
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

	@Override
	public String toString() {
		return this.term.toString();
	}

}
