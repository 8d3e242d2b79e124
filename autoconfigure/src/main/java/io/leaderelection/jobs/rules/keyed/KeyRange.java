package io.leaderelection.jobs.rules.keyed;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;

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

	long size() {
		return this.to - this.from;
	}

	boolean overlaps(KeyRange other) {
		return this.from < other.to && this.to > other.from;
	}

	KeyRange within(KeyRange other) {
		return new KeyRange(Math.max(this.from, other.from), Math.min(this.to, other.to));
	}

	/** Those of a list, which is by position, that lie in this range. */
	<T> List<T> partOf(List<T> all, ToLongFunction<T> position) {
		return all.subList(countBefore(this.from, all, position), countBefore(this.to, all, position));
	}

	private static <T> int countBefore(long edge, List<T> all, ToLongFunction<T> position) {
		int least = 0;
		int most = all.size();
		while (least < most) {
			int middle = (least + most) >>> 1;
			if (position.applyAsLong(all.get(middle)) < edge) {
				least = middle + 1;
			}
			else {
				most = middle;
			}
		}
		return least;
	}

	/** From 0 up to 1, with no pattern that evenly spaced times would show. */
	public static double scatter(long time) {
		return new SplittableRandom(time).nextDouble();
	}

}
