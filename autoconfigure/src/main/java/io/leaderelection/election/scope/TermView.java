package io.leaderelection.election.scope;

import java.util.concurrent.Executor;

import io.leaderelection.Term;
import org.jspecify.annotations.Nullable;

/**
 * A term as one run sees it. The run has its own tasks, and its own reason to stop.
 */
public abstract class TermView implements Term {

	protected final Term term;

	protected final GivenWork given;

	protected TermView(TermWork work) {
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
	public Executor executor(Executor threads) {
		return this.given.executor(threads);
	}

	/** Waits for what the run has given to its executors, and returns its failure. */
	public @Nullable Throwable awaitEnd(@Nullable Throwable thrown) {
		Throwable ofTask = this.given.awaitEnd();
		return (thrown != null) ? thrown : ofTask;
	}

	@Override
	public String toString() {
		return this.term.toString();
	}

}
