package io.leaderelection.shards.rules;

/**
 * Maps keys to shards. Replicas of different releases must agree, so this never changes.
 */
public final class KeyHash {

	private KeyHash() {
	}

	public static int shardOf(String key, int count) {
		return (int) ((scatter(key) * count) >>> 32);
	}

	/** A number of 32 bits. Each shard has one range of these. */
	public static long scatter(String key) {
		// Similar keys have similar hash codes. Multiplying by 2^64 divided by the golden
		// ratio scatters them over the upper half, which is then scaled to the count.
		return (key.hashCode() * 0x9E3779B97F4A7C15L) >>> 32;
	}

}
