package io.leaderelection.jobs.rules.keyed;

import io.leaderelection.shards.rules.KeyHash;

/**
 * The positions from one up to, but without, another. Replicas of different releases must
 * agree on a key's position, so that never changes.
 */
public record KeyRange(long from, long to) {

	/** Below the bits that choose the shard, so many tell keys of one hash code apart. */
	static final int LOW_BITS = 30;

	public static final KeyRange ALL = new KeyRange(0, 1L << (32 + LOW_BITS));

	public static KeyRange ofShard(int shard, int count) {
		return new KeyRange(firstOf(shard, count), firstOf(shard + 1, count));
	}

	private static long firstOf(long shard, int count) {
		return (((shard << 32) + count - 1) / count) << LOW_BITS;
	}

	public static long positionOf(String key) {
		long hash = 0;
		for (int i = 0; i < key.length(); i++) {
			hash = (hash + key.charAt(i) + 1) * 0x9E3779B97F4A7C15L;
			hash ^= hash >>> 32;
		}
		return (KeyHash.scatter(key) << LOW_BITS) | ((hash * 0x9E3779B97F4A7C15L) >>> (64 - LOW_BITS));
	}

	public boolean contains(long position) {
		return position >= this.from && position < this.to;
	}

	/** Its part of all positions, from 0 to 1. */
	public double share() {
		return (double) (this.to - this.from) / ALL.to;
	}

}
