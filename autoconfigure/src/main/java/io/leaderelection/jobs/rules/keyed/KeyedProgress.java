package io.leaderelection.jobs.rules.keyed;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;

import io.leaderelection.jobs.rules.Fault;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.Progress.Unfinished;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one keyed job. Any number of these merge, in any order, to the latest
 * that any of them says of each position.
 *
 * @param spans in order, and with no position in two
 */
public record KeyedProgress(List<Span> spans, History history) {

	public static final KeyedProgress NONE = new KeyedProgress(List.of(), History.NONE);

	public static KeyedProgress ofNewJob(long now) {
		return new KeyedProgress(List.of(Span.plain(KeyRange.ALL, now)), History.NONE);
	}

	public KeyedProgress merge(KeyedProgress other) {
		return new KeyedProgress(
				combine(other,
						(own, others) -> (own == null || (others != null && others.tellsMoreThan(own))) ? others : own),
				merge(this.history, other.history));
	}

	/** Leaves out what another Lease has something later for. */
	public KeyedProgress lessWhatIsReplacedIn(KeyedProgress stored) {
		return new KeyedProgress(
				combine(stored, (own, others) -> (own != null && others != null && others.replaces(own)) ? null : own),
				this.history);
	}

	public KeyedProgress with(History changed) {
		return new KeyedProgress(this.spans, changed);
	}

	KeyedProgress map(UnaryOperator<Span> change) {
		return new KeyedProgress(this.spans.stream().map(change).toList(), this.history);
	}

	/** Chooses between the two spans, or none, that each position has. */
	private List<Span> combine(KeyedProgress other, BinaryOperator<@Nullable Span> choice) {
		List<Span> chosen = new ArrayList<>();
		Deque<Span> own = new ArrayDeque<>(this.spans);
		Deque<Span> others = new ArrayDeque<>(other.spans);
		for (long from = 0; !own.isEmpty() || !others.isEmpty();) {
			long to = Math.min(nextEdge(own, from), nextEdge(others, from));
			Span part = choice.apply(take(own, from, to), take(others, from, to));
			if (part != null) {
				Optional<Span> joined = chosen.isEmpty() ? Optional.empty() : chosen.get(chosen.size() - 1).join(part);
				joined.ifPresentOrElse((both) -> chosen.set(chosen.size() - 1, both), () -> chosen.add(part));
			}
			from = to;
		}
		return List.copyOf(chosen);
	}

	private static long nextEdge(Deque<Span> spans, long position) {
		KeyRange range = spans.isEmpty() ? KeyRange.ALL : spans.getFirst().range();
		return (range.from() > position) ? range.from() : range.to();
	}

	/** The part between two neighbouring edges. Its span is removed if it ends there. */
	private static @Nullable Span take(Deque<Span> spans, long from, long to) {
		if (spans.isEmpty() || !spans.getFirst().range().contains(from)) {
			return null;
		}
		return ((spans.getFirst().range().to() == to) ? spans.removeFirst() : spans.getFirst())
			.cutTo(new KeyRange(from, to));
	}

	private static History merge(History one, History other) {
		return new History(later(one.last(), other.last(), Progress.Run::endedAt),
				later(one.succeededAt(), other.succeededAt(), Function.identity()),
				later(one.fault(), other.fault(), Fault::at),
				later(one.givenUpAt(), other.givenUpAt(), Function.identity()));
	}

	private static <T> @Nullable T later(@Nullable T one, @Nullable T other, Function<T, Instant> time) {
		return (one == null || (other != null && time.apply(other).isAfter(time.apply(one)))) ? other : one;
	}

	/** The spans of a range, cut to it. */
	public List<Span> within(KeyRange range) {
		return this.spans.stream()
			.filter((span) -> span.range().overlaps(range))
			.map((span) -> span.cutTo(span.range().within(range)))
			.toList();
	}

	public boolean covers(KeyRange range) {
		return within(range).stream().mapToLong((span) -> span.range().size()).sum() == range.size();
	}

	public long highestVersion() {
		return this.spans.stream().mapToLong(Span::version).max().orElse(0);
	}

	public boolean has(Receipt receipt) {
		return this.spans.stream().anyMatch((span) -> span.receipts().contains(receipt));
	}

	/** Those whose latest attempt has failed. */
	public int failedKeys() {
		return this.spans.stream().mapToInt(Span::failedKeys).sum();
	}

	/** All keys together, shown as one job: its next run is the oldest that is owed. */
	public Progress summary() {
		List<Span> unpaused = this.spans.stream().filter((span) -> !span.status().pause().lasts()).toList();
		long next = (unpaused.isEmpty() ? this.spans : unpaused).stream()
			.mapToLong(Span::next)
			.min()
			.orElse(Sweep.NEVER);
		List<OpenRun> runs = this.spans.stream()
			.flatMap((span) -> span.runs().stream())
			.filter((run) -> run.tries().count() > 0)
			.toList();
		Optional<OpenRun> shown = runs.stream()
			.min(Comparator.comparing((OpenRun run) -> !run.tries().running()).thenComparingLong(OpenRun::nextAttempt));
		return new Progress((next == Sweep.NEVER) ? Progress.NEVER : Instant.ofEpochMilli(next),
				shown.map((run) -> new Unfinished(Instant.ofEpochMilli(run.covered()), run.tries(), run.ordered()))
					.orElse(null),
				unpaused.isEmpty(), this.history);
	}

}
