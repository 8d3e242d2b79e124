package io.leaderelection.queue.driver;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;

import io.leaderelection.Term;
import io.leaderelection.election.scope.GivenWork;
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
		return (this.phase == Phase.OPEN || this.lastKeys.contains(key)) && term().shouldContinue();
	}

	/** For a run that starts now. */
	Term term() {
		return (this.phase == Phase.FINISHING) ? new Finishing() : this.work.term();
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

	private final class Finishing implements Term {

		private final Term whole = Tenure.this.work.term();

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
			return Tenure.this.phase == Phase.FINISHING && isValid();
		}

		@Override
		public Executor executor(Executor threads) {
			return new GivenWork(Tenure.this.work, this).executor(threads);
		}

		@Override
		public String toString() {
			return this.whole.toString();
		}

	}

}
