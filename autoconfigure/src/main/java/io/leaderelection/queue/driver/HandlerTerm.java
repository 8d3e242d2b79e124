package io.leaderelection.queue.driver;

import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

import io.leaderelection.Term;
import io.leaderelection.election.scope.GivenWork;
import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

/**
 * The term as one run of a key sees it.
 */
final class HandlerTerm implements Term {

	private final Term whole;

	private final BooleanSupplier goesOn;

	private final GivenWork given;

	HandlerTerm(TermWork work, BooleanSupplier goesOn) {
		this.whole = work.term();
		this.goesOn = goesOn;
		this.given = new GivenWork(work, this);
	}

	@Override
	public long fencingToken() {
		return this.whole.fencingToken();
	}

	@Override
	public boolean isValid() {
		return this.whole.isValid();
	}

	@Override
	public boolean shouldContinue() {
		return this.goesOn.getAsBoolean();
	}

	@Override
	public Executor executor(Executor threads) {
		return this.given.executor(threads);
	}

	/** Waits for what the run has given to its executors, and returns its failure. */
	@Nullable Throwable awaitEnd(@Nullable Throwable thrown) {
		Throwable ofTask = this.given.awaitEnd();
		return (thrown != null) ? thrown : ofTask;
	}

	@Override
	public String toString() {
		return this.whole.toString();
	}

}
