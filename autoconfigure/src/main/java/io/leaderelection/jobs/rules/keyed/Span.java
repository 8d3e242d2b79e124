package io.leaderelection.jobs.rules.keyed;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

import org.jspecify.annotations.Nullable;

/**
 * The progress of the keys in a range: each of their due times up to {@code covered} has
 * had its run, unless the key has an open one or is to be redone.
 *
 * @param version of two spans for one position, the higher is the later
 * @param next no run that is owed or to come is due before this
 * @param runs by position
 * @param unlisted how many failed keys are not among those
 * @param receipts by position
 */
public record Span(KeyRange range, long version, long covered, long next, Status status, List<OpenRun> runs,
		@Nullable Redo redo, int unlisted, List<Receipt> receipts) {

	/** Says that nothing is owed up to a time. Any span of an owner's replaces it. */
	static Span plain(KeyRange range, long covered) {
		return new Span(range, 0, covered, covered, new Status(Pause.NONE, 0, 0, false), List.of(), null, 0, List.of());
	}

	/** The later version does. Version 0 begins a job, and then the earlier counts. */
	boolean replaces(Span other) {
		return (this.version != other.version) ? this.version > other.version
				: this.version == 0 && this.covered < other.covered;
	}

	/**
	 * As {@link #replaces}, but also of two copies of one version. One of those can have
	 * lost details, for lack of room or on 0.3.0.
	 */
	boolean tellsMoreThan(Span other) {
		if (this.version != other.version || this.version == 0) {
			return replaces(other);
		}
		return Comparator.comparingLong(Span::covered)
			.thenComparingDouble((span) -> (span.redo != null) ? -span.redo.extent(span.covered) : 0)
			.thenComparingInt((span) -> span.runs.size() + span.receipts.size())
			.compare(this, other) > 0;
	}

	boolean redoes(long position) {
		return this.redo != null && this.redo.range().contains(position);
	}

	/** Whether the owner that wrote it had keys. */
	boolean showsKeys() {
		return !this.runs.isEmpty() || this.redo != null || (this.next != Sweep.NEVER && this.next != this.covered);
	}

	int failedKeys() {
		return this.unlisted + (int) this.runs.stream().filter(OpenRun::hasFailed).count();
	}

	Span cutTo(KeyRange part) {
		return part.equals(this.range) ? this : new Span(part, this.version, this.covered, this.next, this.status,
				List.copyOf(part.partOf(this.runs, OpenRun::position)),
				(this.redo != null && this.redo.range().overlaps(part))
						? new Redo(this.redo.range().within(part), this.redo.after()) : null,
				unlistedBefore(part.to()) - unlistedBefore(part.from()), part.partOf(this.receipts, Receipt::position));
	}

	private int unlistedBefore(long position) {
		return (int) Math.round(this.unlisted * ((double) (position - this.range.from()) / this.range.size()));
	}

	/** One span for both, if that says the same. */
	Optional<Span> join(Span following) {
		Redo later = following.redo;
		if (this.range.to() != following.range.from() || this.version != following.version
				|| this.covered != following.covered || !this.status.equals(following.status)
				|| (this.redo != null && later != null && !this.redo.goesOnIn(later))) {
			return Optional.empty();
		}
		return Optional.of(new Span(new KeyRange(this.range.from(), following.range.to()), this.version, this.covered,
				Math.min(this.next, following.next), this.status, both(this.runs, following.runs),
				(later != null) ? later.and(this.redo) : this.redo, this.unlisted + following.unlisted,
				both(this.receipts, following.receipts)));
	}

	private static <T> List<T> both(List<T> first, List<T> second) {
		if (second.isEmpty()) {
			return first;
		}
		List<T> all = new ArrayList<>(first);
		all.addAll(second);
		return all;
	}

	/**
	 * Lists only so many runs, and has what the others owe redone.
	 * @param sparing whether to list, beyond that, those that count deaths
	 */
	Span listing(int most, boolean sparing) {
		if (this.runs.size() <= most) {
			return this;
		}
		List<OpenRun> kept = new ArrayList<>();
		Redo summary = this.redo;
		int failed = this.unlisted;
		for (OpenRun run : this.runs.stream()
			.sorted(Comparator.comparingInt(Span::rankOf).thenComparingLong(OpenRun::owedAfter))
			.toList()) {
			if (kept.size() < most || rankOf(run) <= (sparing ? 1 : 0)) {
				kept.add(run);
				continue;
			}
			failed += run.hasFailed() ? 1 : 0;
			if (run.owedAfter() < this.covered) {
				summary = new Redo(new KeyRange(run.position(), run.position() + 1), run.owedAfter()).and(summary);
			}
		}
		kept.sort(Comparator.comparingLong(OpenRun::position));
		return new Span(this.range, this.version, this.covered, this.next, this.status, kept, summary, failed,
				this.receipts);
	}

	/** Those that a summary would describe worst come first. */
	private static int rankOf(OpenRun run) {
		if (run.ordered() || run.again() || run.then() != null) {
			return 0;
		}
		if (run.tries().running() || run.tries().deaths() > 0) {
			return 1;
		}
		return switch (run.kind()) {
			case EXTRA -> 2;
			case SCHEDULED, PLACE -> 3;
			case FAILED -> 4;
		};
	}

	/**
	 * What one owner tells the next.
	 *
	 * @param orders the serial of the last {@link KeyOrder} that was taken
	 * @param crashes how many owners in a row have died before they had caught up
	 * @param owned whether the writer had yet to hand the range over
	 */
	record Status(Pause pause, long orders, int crashes, boolean owned) {
	}

	/**
	 * Stands for runs that there was no room to list. Each key in the range that has no
	 * open run goes through each of its due times after this one again.
	 */
	record Redo(KeyRange range, long after) {

		Redo and(@Nullable Redo other) {
			return (other == null) ? this : new Redo(new KeyRange(Math.min(this.range.from(), other.range.from()),
					Math.max(this.range.to(), other.range.to())), Math.min(this.after, other.after));
		}

		boolean goesOnIn(Redo following) {
			return this.after == following.after && this.range.to() == following.range.from();
		}

		double extent(long covered) {
			return (double) this.range.size() * (covered - this.after);
		}

	}

}
