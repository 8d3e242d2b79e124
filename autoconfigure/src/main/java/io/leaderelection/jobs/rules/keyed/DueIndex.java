package io.leaderelection.jobs.rules.keyed;

import java.util.Arrays;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * The keys of a range by position, each with a time before which it is not due. Those are
 * the leaves of a binary tree in which a node has the earliest time below it, so the next
 * key that may be due is found in logarithmic time.
 * <p>
 * A time that is too early costs only a look at its key. So an index can be made beside a
 * pass, and a pause needs no new one.
 */
final class DueIndex {

	private final List<Key> keys;

	private final long[] positions;

	private final int firstLeaf;

	private final long[] earliest;

	/** A run asks for its key several times. */
	private int lastFound;

	DueIndex(List<Key> keys, long[] notBefore) {
		this.keys = List.copyOf(keys);
		this.positions = keys.stream().mapToLong(Key::position).toArray();
		this.firstLeaf = Integer.highestOneBit(Math.max(1, 2 * keys.size() - 1));
		this.earliest = new long[2 * this.firstLeaf];
		for (int i = 0; i < this.firstLeaf; i++) {
			this.earliest[this.firstLeaf + i] = (i < keys.size()) ? notBefore[i] : Sweep.NEVER;
		}
		for (int node = this.firstLeaf - 1; node > 0; node--) {
			refresh(node);
		}
	}

	private void refresh(int node) {
		this.earliest[node] = Math.min(this.earliest[2 * node], this.earliest[2 * node + 1]);
	}

	long earliest() {
		return this.earliest[1];
	}

	/** Times only grow, so another thread may ask this, and get one that is too early. */
	long notBefore(int index) {
		return this.earliest[this.firstLeaf + index];
	}

	/**
	 * The key that may be due by a time, as one must: the first from a position on, or
	 * else the first of all.
	 */
	Key next(long position, long time) {
		int from = indexOf(position);
		int node = (from < this.positions.length) ? this.firstLeaf + from : 1;
		while (this.earliest[node] > time) {
			// To the next subtree on the right, which after the last is the root.
			node = (node + 1) >> Integer.numberOfTrailingZeros(node + 1);
		}
		while (node < this.firstLeaf) {
			node = (this.earliest[2 * node] <= time) ? 2 * node : 2 * node + 1;
		}
		this.lastFound = node - this.firstLeaf;
		return this.keys.get(this.lastFound);
	}

	void postpone(Key key, long time) {
		int node = this.firstLeaf + indexOf(key.position());
		this.earliest[node] = time;
		for (node /= 2; node > 0; node /= 2) {
			refresh(node);
		}
	}

	@Nullable Key find(long position) {
		int index = indexOf(position);
		return (index < this.positions.length && this.positions[index] == position) ? this.keys.get(index) : null;
	}

	/** Where a position is, or would be. */
	private int indexOf(long position) {
		if (this.lastFound < this.positions.length && this.positions[this.lastFound] == position) {
			return this.lastFound;
		}
		int found = Arrays.binarySearch(this.positions, position);
		return (found >= 0) ? found : -found - 1;
	}

	List<Key> keys() {
		return this.keys;
	}

}
