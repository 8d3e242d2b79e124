package io.leaderelection;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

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

	/**
	 * Runs tasks on the given threads as this term's work. A handover waits for each,
	 * from when it is given, and a loss or the drain timeout interrupts it. Inside one,
	 * {@link Leadership#termOfCall()} and {@link ShardState#get} work.
	 * <p>
	 * A job's run lasts until the tasks that it has given have ended, and fails if one of
	 * them throws. Its timeout interrupts them too.
	 * <p>
	 * A task that is still queued at a loss never starts, so wait for its result with
	 * {@code get()}, which the loss interrupts, and not with {@code join()}. One that the
	 * pool discards in silence holds up a handover until it is garbage, or until the
	 * drain timeout.
	 * @param threads stays the caller's to shut down
	 * @return an executor that throws {@link RejectedExecutionException} once this term's
	 * work has stopped, or has been interrupted as above
	 */
	Executor executor(Executor threads);

}
