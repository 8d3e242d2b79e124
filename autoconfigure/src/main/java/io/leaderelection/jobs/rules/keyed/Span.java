package io.leaderelection.jobs.rules.keyed;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The progress of the keys in a range: each of their due times up to {@code covered} has
 * had its run, unless the key has an open one.
 *
 * @param version of two spans for one position, the higher is the later
 * @param next no run that is owed or to come is due before this
 * @param runs by position
 */
public record Span(KeyRange range, long version, long covered, long next, Status status, List<OpenRun> runs) {

	/** Says that nothing is owed yet. Any span of an owner's replaces it. */
	static Span ofNewJob(long now) {
		return new Span(KeyRange.ALL, 0, now, now, new Status(Pause.NONE, 0, 0, false), List.of());
	}

	boolean replaces(Span other) {
		return (this.version != other.version) ? this.version > other.version : this.covered < other.covered;
	}

	Span cutTo(KeyRange part) {
		return part.equals(this.range) ? this : new Span(part, this.version, this.covered, this.next, this.status,
				this.runs.stream().filter((run) -> part.contains(run.position())).toList());
	}

	/** One span for both, if they differ in nothing that matters. */
	Optional<Span> join(Span following) {
		if (this.range.to() != following.range.from() || this.version != following.version
				|| this.covered != following.covered || !this.status.equals(following.status)) {
			return Optional.empty();
		}
		return Optional.of(new Span(new KeyRange(this.range.from(), following.range.to()), this.version, this.covered,
				Math.min(this.next, following.next), this.status, following.runs.isEmpty() ? this.runs
						: Stream.concat(this.runs.stream(), following.runs.stream()).toList()));
	}

	/**
	 * What one owner tells the next.
	 *
	 * @param orders the serial of the last order to run that was taken
	 * @param crashes how many owners in a row have died before they had caught up
	 * @param owned whether the writer had yet to hand the range over
	 */
	record Status(Pause pause, long orders, int crashes, boolean owned) {
	}

}
