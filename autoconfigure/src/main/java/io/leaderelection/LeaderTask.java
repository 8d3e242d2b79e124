package io.leaderelection;

/**
 * Long-running leader work. Each bean of this type runs once per term, on a thread of its
 * own, and never twice at once.
 */
@FunctionalInterface
public interface LeaderTask {

	/**
	 * Does the work. When this replica stops leading, {@link Term#shouldContinue()} turns
	 * false and the thread is interrupted. A handover waits for the run to end, and
	 * liveness is down while it outlasts the drain timeout. Returning early leaves the
	 * replica leading.
	 * @param term the term this run belongs to
	 * @throws Exception to make the replica step down and wait, longer after each
	 * failure, before it stands again
	 */
	void run(Term term) throws Exception;

}
