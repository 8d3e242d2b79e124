package io.leaderelection.election.testing;

/**
 * The bean by which {@link SoloLeadership} moves keys. There is none without shards.
 */
public interface SoloKeys {

	void grant(String key);

	void revoke(String key);

	/** Takes back all that {@link #revoke} has taken away. */
	void grantAll();

}
