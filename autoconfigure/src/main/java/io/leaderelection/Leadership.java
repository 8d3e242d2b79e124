package io.leaderelection;

import java.net.URI;
import java.util.Optional;

/**
 * This replica's part in the election. Available as a bean. No method does I/O or blocks.
 */
public interface Leadership {

	/**
	 * Whether this replica may start leader work now. Every call reads the clock, so the
	 * answer is right straight after a long pause too.
	 */
	boolean isLeader();

	/**
	 * The term, present exactly when {@link #isLeader()} is true.
	 */
	Optional<Term> currentTerm();

	/**
	 * The term that admitted the {@link LeaderOnly} call or the {@link LeaderTask} that
	 * this thread is in, or empty outside one. Unlike {@link #currentTerm()}, it stays
	 * present while that work drains, so take fencing tokens from here.
	 * <p>
	 * For work that has a key, ask {@link Shards#leadershipOf the key's} view. The bean
	 * gives a shard's term only if this thread is in no other shard's or leader's work.
	 */
	Optional<Term> termOfCall();

	/**
	 * The identity of the leader as last seen. It can be out of date: show it, but decide
	 * nothing by it.
	 */
	Optional<String> currentLeader();

	/**
	 * Where the leader says that it can be reached, as last seen. Like
	 * {@link #currentLeader()}, it can be out of date. It is empty if no leader is known,
	 * or the leader has published no well-formed address. It is this replica's own only
	 * while {@link #isLeader()} is true.
	 */
	Optional<URI> leaderAddress();

	/**
	 * The name under which this process holds the Lease. It is drawn anew each time that
	 * the context starts, so do not keep one that was read while beans were made.
	 */
	String identity();

	/**
	 * Drains leader work, releases the Lease and lets another replica go first, for three
	 * retry periods. If none does, this replica leads again in a new term.
	 * {@link #isLeader()} is false when this returns; the rest happens in the background.
	 * Does nothing on a follower.
	 */
	void stepDown();

}
