package io.leaderelection.jobs.rules.keyed;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * Compares an answer of the application's with the one that a {@link Sweep} goes by. That
 * takes time for each key, so it needs nothing of the sweep but what it was made with,
 * and no lock.
 */
public final class Revision {

	final @Nullable DueIndex basis;

	final Deque<Change> changes = new ArrayDeque<>();

	@Nullable DueIndex index;

	private final Span span;

	/**
	 * Creates one.
	 * @param span the sweep's range, and a time that all its keys have reached. Before
	 * the first answer, also what else the sweep has inherited.
	 */
	Revision(@Nullable DueIndex basis, Span span) {
		this.basis = basis;
		this.span = span;
	}

	/**
	 * Makes the index, and finds the keys that need more than a place in it.
	 * @param all by position; those of other ranges are passed over
	 */
	public Revision compare(List<Key> all) {
		List<Key> keys = this.span.range().partOf(all, Key::position);
		List<Key> former = (this.basis != null) ? this.basis.keys()
				: this.span.runs().stream().map((run) -> new Key(run.position(), "", null)).toList();
		long[] notBefore = new long[keys.size()];
		int next = 0;
		for (int i = 0; i < keys.size(); i++) {
			Key key = keys.get(i);
			for (; next < former.size() && former.get(next).position() < key.position(); next++) {
				this.changes.add(new Change(former.get(next), null));
			}
			Key was = (next < former.size() && former.get(next).position() == key.position()) ? former.get(next++)
					: null;
			if (this.basis != null && was != null && key.hasTimesOf(was)) {
				notBefore[i] = this.basis.notBefore(next - 1);
				continue;
			}
			KeyRules rules = key.rules();
			notBefore[i] = (rules != null) ? rules.times().after(key.position(), this.span.covered()) : Sweep.NEVER;
			if (this.basis != null || was != null || rules == null || this.span.redoes(key.position())) {
				this.changes.add(new Change(was, key));
			}
		}
		former.subList(next, former.size()).forEach((gone) -> this.changes.add(new Change(gone, null)));
		this.index = new DueIndex(keys, notBefore);
		return this;
	}

	/** One key before and after, of which one may be absent. */
	record Change(@Nullable Key former, @Nullable Key key) {
	}

}
