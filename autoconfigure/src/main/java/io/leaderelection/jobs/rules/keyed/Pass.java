package io.leaderelection.jobs.rules.keyed;

import java.util.stream.LongStream;

/**
 * How far the keys of a range have come. A pass fixes a time, and goes once round the
 * range. Each begins at another position, so that no key is always the last.
 */
final class Pass {

	private final KeyRange range;

	/** The keys that it has not reached have come this far. */
	private long covered;

	/** Those that it has reached have come this far. */
	private long until;

	private long origin;

	/** How many positions it has reached. */
	private long done;

	Pass(KeyRange range, long covered) {
		this.range = range;
		coverAll(covered);
	}

	void coverAll(long time) {
		this.covered = time;
		this.until = time;
		this.origin = this.range.from();
		this.done = 0;
	}

	void begin(long time) {
		if (time > this.covered) {
			this.until = time;
			long part = (long) (KeyRange.scatter(time) * 1024);
			this.origin = this.range.from() + part * (this.range.size() / 1024);
		}
	}

	boolean isUnderWay() {
		return this.until != this.covered;
	}

	long covered() {
		return this.covered;
	}

	long until() {
		return this.until;
	}

	/** The position that comes next. */
	long cursor() {
		return this.range.from() + (this.origin - this.range.from() + this.done) % this.range.size();
	}

	void reach(long position) {
		if (isUnderWay()) {
			this.done = Math.max(this.done, stepsTo(position) + 1);
		}
	}

	long coveredAt(long position) {
		return (stepsTo(position) < this.done) ? this.until : this.covered;
	}

	private long stepsTo(long position) {
		return position - this.origin + ((position < this.origin) ? this.range.size() : 0);
	}

	/** Between two neighbours of these, all keys have come equally far. */
	long[] edges() {
		return LongStream.of(this.range.from(), this.origin, cursor(), this.range.to()).sorted().distinct().toArray();
	}

}
