package io.leaderelection.jobs.rules.keyed;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

import org.jspecify.annotations.Nullable;

/**
 * The keys of a range by position, each with its next due time. Those are the leaves of a
 * binary tree in which a node has the earliest time below it, so the first key that is
 * due is found in logarithmic time.
 */
final class DueIndex {

	private final List<Key> keys;

	private final int firstLeaf;

	private final long[] earliest;

	DueIndex(List<Key> keys, ToLongFunction<Key> due) {
		this.keys = List.copyOf(keys);
		this.firstLeaf = Integer.highestOneBit(Math.max(1, 2 * keys.size() - 1));
		this.earliest = new long[2 * this.firstLeaf];
		for (int i = 0; i < this.firstLeaf; i++) {
			this.earliest[this.firstLeaf + i] = (i < keys.size()) ? due.applyAsLong(keys.get(i)) : Sweep.NEVER;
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

	/**
	 * Finds the key of lowest position that is due by a time, as one must be.
	 * @param following gives the due time that it has from now on
	 */
	Due takeFirst(long time, ToLongFunction<Key> following) {
		int node = 1;
		while (node < this.firstLeaf) {
			node = (this.earliest[2 * node] <= time) ? 2 * node : 2 * node + 1;
		}
		Due first = new Due(this.keys.get(node - this.firstLeaf), this.earliest[node]);
		this.earliest[node] = following.applyAsLong(first.key());
		for (node /= 2; node > 0; node /= 2) {
			refresh(node);
		}
		return first;
	}

	@Nullable Key find(long position) {
		int index = indexOf(this.keys, position);
		return (index < this.keys.size() && this.keys.get(index).position() == position) ? this.keys.get(index) : null;
	}

	/** Where a position is, or would be, among keys that are in order. */
	static int indexOf(List<Key> keys, long position) {
		int found = Collections.binarySearch(keys, new Key(position, "", null),
				Comparator.comparingLong(Key::position));
		return (found >= 0) ? found : -found - 1;
	}

	List<Key> keys() {
		return this.keys;
	}

	record Due(Key key, long at) {
	}

}
