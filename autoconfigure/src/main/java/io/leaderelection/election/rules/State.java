package io.leaderelection.election.rules;

import java.util.OptionalLong;

/**
 * Where a replica stands. {@code docs/guarantees.md} draws the transitions.
 */
public sealed interface State {

	/** Has no term, and lets others go first until the given time. */
	record Following(long headStartUntil) implements State {
	}

	/** The states in which the Lease is renewed. */
	sealed interface Holding extends State {

		LeaseTerm term();

		/**
		 * The latest write that is known to have landed, whose sending starts the clock.
		 */
		Request lastWrite();

		Holding renewedBy(Request write);

	}

	/** Admits work. */
	record Leading(LeaseTerm term, Request lastWrite) implements Holding {

		@Override
		public Holding renewedBy(Request write) {
			return new Leading(this.term, write);
		}

	}

	/** Waits for its work to finish. */
	record Draining(LeaseTerm term, Request lastWrite, long overdueAt) implements Holding {

		@Override
		public Holding renewedBy(Request write) {
			return new Draining(this.term, write, this.overdueAt);
		}

	}

	/**
	 * Has timed its term out, and keeps the Lease so that nobody starts beside its work.
	 */
	record Overdue(LeaseTerm term, Request lastWrite) implements Holding {

		@Override
		public Holding renewedBy(Request write) {
			return new Overdue(this.term, write);
		}

	}

	/** Gives the Lease back. */
	record Releasing(long giveUpAt) implements State {
	}

	/**
	 * Has no Lease, but still has work.
	 *
	 * @param overdueAt empty once the work is overdue
	 * @param haltAt empty if the process is not to halt
	 */
	record Lost(OptionalLong overdueAt, OptionalLong haltAt) implements State {
	}

	/** Has lost a term, and only watches until it is restarted. */
	record Retired() implements State {
	}

	record Stopped(boolean retired) implements State {
	}

}
