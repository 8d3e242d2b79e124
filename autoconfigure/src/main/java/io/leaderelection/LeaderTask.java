package io.leaderelection;

/**
 * Long-running leader work. Each bean of this type runs once per term, on a thread of its
 * own, and never twice at once.
 */
@FunctionalInterface
public interface LeaderTask {

	/**
	 * Does the work. The thread is interrupted when this replica stops leading. A run
	 * that then outlasts the drain timeout blocks the release of the Lease and fails
	 * liveness. Returning early leaves the replica leading.
	 * @param term the term this run belongs to
	 * @throws Exception to make the replica step down and wait, longer after each
	 * failure, before it stands again
	 */
	void run(Term term) throws Exception;

}
