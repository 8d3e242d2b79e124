package io.leaderelection;

/**
 * Changes this replica's role in a test, with no cluster. Available as a bean, and usable
 * while the election is off.
 * <p>
 * The real events, tasks and {@link LeaderOnly} checks follow. Each method returns once
 * the listeners have run and ended leader work has stopped, and does nothing if the
 * replica already has the role. Each throws {@link IllegalStateException} if the election
 * is on or the change does not complete.
 * <p>
 * Spring reuses a test's context. So without {@code @AutoConfigureLeadership}, call
 * {@link #grant()} after each test.
 */
public interface TestLeadership {

	/**
	 * Makes this replica the leader, in a new term.
	 */
	void grant();

	/**
	 * Drains leader work and hands over to an imaginary replica, which leads until
	 * {@link #grant()}.
	 */
	void revoke();

	/**
	 * Ends the term at once, as when the Lease is lost. The replica stays a live
	 * follower, whatever {@code on-lost} says.
	 */
	void lose();

	/**
	 * Drains the work of a key's shard and leaves that shard without an owner until
	 * {@link #grant(String)}. Other keys of the same shard go with it. It needs
	 * {@code leader-election.shards}. The methods without a key move no shard.
	 */
	void revoke(String key);

	/**
	 * Takes a key's shard back, in a new term.
	 */
	void grant(String key);

}
