package io.leaderelection;

/**
 * One unbroken period of leadership.
 */
public interface Term {

	/**
	 * A number greater than that of every earlier term on the same Lease. A receiver that
	 * remembers the highest it has seen can refuse a former leader's late writes.
	 */
	long fencingToken();

	/**
	 * Whether the Lease still protects this term's work. It stays true while that work
	 * drains, although {@link Leadership#isLeader()} is already false. Once false, it is
	 * never true again.
	 */
	boolean isValid();

	/**
	 * Whether to start another piece of work: the condition for a task's loop. It is
	 * false from the start of a drain, and from then on.
	 */
	boolean shouldContinue();

}
