package io.leaderelection.jobs.rules.keyed;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.ProgressFormat;
import io.leaderelection.jobs.rules.keyed.OpenRun.Kind;

/**
 * The stored form of a {@link KeyedProgress}. Every later release must read it. Parts of
 * a kind that it does not know are passed over, and so are further fields.
 * <p>
 * 0.3.0 passes over the {@linkplain PackedSpan packed} parts. So a span's plain part goes
 * back to before all that those owe, and that release repeats runs but loses none.
 */
public final class SweepFormat {

	private static final int RADIX = 36;

	private static final String PACKED = "+ ";

	private SweepFormat() {
	}

	/**
	 * Gives the stored form.
	 * @param plain whether all runs that 0.3.0 can read are written for it, or only
	 * orders
	 */
	static String text(KeyedProgress progress, boolean plain) {
		StringJoiner text = new StringJoiner(";");
		text.add("history " + ProgressFormat.text(new Progress(Instant.EPOCH, null, false, progress.history())));
		for (Span span : progress.spans()) {
			Map<Boolean, List<OpenRun>> runs = span.runs()
				.stream()
				.collect(Collectors.partitioningBy((run) -> (plain || run.ordered()) && run.kind() != Kind.FAILED
						&& run.redoUntil() == 0 && run.then() == null));
			List<OpenRun> packed = Objects.requireNonNull(runs.get(false));
			Span.Redo redo = span.redo();
			long floor = Math.max(1,
					packed.stream()
						.mapToLong(OpenRun::owedAfter)
						.reduce(Math.min(span.covered(), (redo != null) ? redo.after() : Sweep.NEVER), Math::min));
			text.add(text(span, floor));
			Objects.requireNonNull(runs.get(true)).forEach((run) -> text.add(text(run)));
			if (!packed.isEmpty() || redo != null || span.unlisted() > 0 || !span.receipts().isEmpty()) {
				text.add(PACKED + PackedSpan.text(span, floor, packed));
			}
		}
		return text.toString();
	}

	private static String text(Span span, long covered) {
		Span.Status status = span.status();
		return "span " + position(span.range().from()) + " " + position(span.range().to())
				+ numbers(span.version(), covered, (span.next() == Sweep.NEVER) ? 0 : span.next(), flag(status.owned()),
						status.crashes(), status.orders(), status.pause().from(), status.pause().until(),
						flag(status.pause().lasts()));
	}

	private static String text(OpenRun run) {
		AttemptCounts tries = run.tries();
		// In this form, the due time 0 says that there is no run.
		return "run " + position(run.position())
				+ numbers(run.isOwed() ? Math.max(1, run.due()) : 0, run.covered(), tries.count(),
						flag(tries.running()), tries.failures(), (tries.retryAt() != null) ? run.nextAttempt() : 0,
						tries.deaths(), flag(run.ordered()), flag(run.again()), flag(run.kind() == Kind.EXTRA));
	}

	/** Without its last zeros, of which a shard's edge has many. */
	private static String position(long position) {
		return HexFormat.of()
			.toHexDigits(position)
			.substring(0, Math.max(1, 16 - Long.numberOfTrailingZeros(position) / 4));
	}

	private static String numbers(long... numbers) {
		int count = numbers.length;
		while (count > 0 && numbers[count - 1] == 0) {
			count--;
		}
		StringBuilder text = new StringBuilder();
		for (int i = 0; i < count; i++) {
			text.append(' ').append(Long.toString(numbers[i], RADIX));
		}
		return text.toString();
	}

	private static long flag(boolean set) {
		return set ? 1 : 0;
	}

	/** Empty if the text is unreadable. */
	public static Optional<KeyedProgress> parse(String text) {
		try {
			return Optional.of(read(text))
				.filter((progress) -> !progress.spans().isEmpty() || text.startsWith("history "));
		}
		catch (IllegalArgumentException ex) {
			return Optional.empty();
		}
	}

	private static KeyedProgress read(String text) {
		History history = History.NONE;
		List<Span> spans = new ArrayList<>();
		List<OpenRun> runs = new ArrayList<>();
		KeyRange range = new KeyRange(0, 0);
		for (String part : text.split(";", -1)) {
			Fields fields = new Fields(part);
			if (part.startsWith("history ")) {
				history = ProgressFormat.parse(part).map(Progress::history).orElse(History.NONE);
			}
			else if (part.startsWith("span ")) {
				long end = range.to();
				range = new KeyRange(fields.position(), fields.position());
				require(end <= range.from() && range.from() < range.to() && range.to() <= KeyRange.ALL.to());
				runs = new ArrayList<>();
				spans.add(span(range, fields, Collections.unmodifiableList(runs)));
			}
			else if (part.startsWith("run ")) {
				OpenRun run = run(fields);
				require(range.contains(run.position()));
				require(runs.isEmpty() || runs.get(runs.size() - 1).position() < run.position());
				runs.add(run);
			}
			else if (part.startsWith(PACKED)) {
				require(!spans.isEmpty());
				spans.set(spans.size() - 1, PackedSpan.read(fields.text(), spans.get(spans.size() - 1)));
			}
		}
		return new KeyedProgress(List.copyOf(spans), history);
	}

	private static Span span(KeyRange range, Fields fields, List<OpenRun> runs) {
		long version = fields.number();
		long covered = fields.number();
		long next = fields.number();
		boolean owned = fields.flag();
		int crashes = fields.count();
		long orders = fields.number();
		require(covered > 0);
		return new Span(range, version, covered, (next == 0) ? Sweep.NEVER : next,
				new Span.Status(new Pause(fields.number(), fields.number(), fields.flag()), orders, crashes, owned),
				runs, null, 0, List.of());
	}

	private static OpenRun run(Fields fields) {
		long position = fields.position();
		long due = fields.number();
		long covered = fields.number();
		int count = fields.count();
		boolean running = fields.flag();
		int failures = fields.count();
		long retryAt = fields.number();
		AttemptCounts tries = new AttemptCounts(count, failures, fields.count(), running,
				(retryAt > 0) ? Instant.ofEpochMilli(retryAt) : null);
		boolean ordered = fields.flag();
		boolean again = fields.flag();
		Kind kind = fields.flag() ? Kind.EXTRA : Kind.SCHEDULED;
		return new OpenRun(position, (due != 0) ? kind : Kind.PLACE, due, covered, tries, ordered, again, 0, null);
	}

	static void require(boolean sound) {
		if (!sound) {
			throw new IllegalArgumentException("Out of range");
		}
	}

	/** The fields of one part, in turn. One that is missing is 0. */
	private static final class Fields {

		private final Iterator<String> texts;

		Fields(String part) {
			this.texts = Stream.of(part.split(" ", -1)).skip(1).iterator();
		}

		String text() {
			return this.texts.hasNext() ? this.texts.next() : "0";
		}

		long position() {
			String digits = text();
			return HexFormat.fromHexDigitsToLong(digits) << (4 * (16 - digits.length()));
		}

		long number() {
			long number = Long.parseLong(text(), RADIX);
			require(number >= 0 && number <= Progress.NEVER.toEpochMilli());
			return number;
		}

		int count() {
			return (int) Math.min(number(), Integer.MAX_VALUE / 2);
		}

		boolean flag() {
			return number() != 0;
		}

	}

}
