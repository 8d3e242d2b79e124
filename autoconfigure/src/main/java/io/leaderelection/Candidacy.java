package io.leaderelection;

/**
 * Takes this replica out of the election and its shards, and puts it back. Available as a
 * bean, also with the election off. Any thread may call it, and no method waits.
 * <p>
 * A replica is a candidate unless {@code leader-election.candidate} is false, its pod is
 * not known to have the label in {@code leader-election.pod.candidate-label}, or it has
 * withdrawn.
 */
public interface Candidacy {

	/** Whether this replica may become the leader, or the owner of a shard. */
	boolean isCandidate();

	/**
	 * Hands over the leadership and every shard, even if no other replica can take them,
	 * and takes none until {@link #stand()}. The replica carries on as a follower.
	 * <p>
	 * No leader work is admitted once this returns. What runs drains in the background,
	 * as after {@link Leadership#stepDown()}. A call made while beans are created keeps
	 * the replica out from the start. A new process knows nothing of an earlier call.
	 */
	void withdraw();

	/**
	 * Undoes {@link #withdraw()}. It displaces no leader, and does not make up for a
	 * missing label.
	 * @throws IllegalStateException if {@code leader-election.candidate} is false
	 */
	void stand();

}
