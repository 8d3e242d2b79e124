package io.leaderelection.election.scope;

import java.util.concurrent.Executor;

import io.leaderelection.Term;

/**
 * The term as a shard's state sees it. The drain timeout does not end it, since the Lease
 * is renewed until the state is unloaded.
 */
record StateTerm(TermWork work) implements Term {

	@Override
	public long fencingToken() {
		return this.work.term().fencingToken();
	}

	@Override
	public boolean isValid() {
		return this.work.term().isProtected();
	}

	@Override
	public boolean shouldContinue() {
		return this.work.term().shouldContinue();
	}

	@Override
	public Executor executor(Executor threads) {
		return this.work.term().executor(threads);
	}

	@Override
	public String toString() {
		return this.work.term().toString();
	}

}
