package io.leaderelection.jobs.rules.keyed;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.ProgressFormat;

/**
 * The stored form of a {@link KeyedProgress}. Every later release must read it. Parts of
 * a kind that it does not know are passed over, and so are further fields.
 */
public final class SweepFormat {

	private static final int RADIX = 36;

	private SweepFormat() {
	}

	public static String text(KeyedProgress progress) {
		StringJoiner text = new StringJoiner(";");
		text.add("history " + ProgressFormat.text(new Progress(Instant.EPOCH, null, false, progress.history())));
		for (Span span : progress.spans()) {
			Span.Status status = span.status();
			text.add("span " + position(span.range().from()) + " " + position(span.range().to())
					+ numbers(span.version(), span.covered(), (span.next() == Sweep.NEVER) ? 0 : span.next(),
							flag(status.owned()), status.crashes(), status.orders(), status.pause().from(),
							status.pause().until(), flag(status.pause().lasts())));
			for (OpenRun run : span.runs()) {
				AttemptCounts tries = run.tries();
				text.add("run " + position(run.position())
						+ numbers(run.due(), run.covered(), tries.count(), flag(tries.running()), tries.failures(),
								(tries.retryAt() != null) ? run.nextAttempt() : 0, tries.deaths(), flag(run.ordered()),
								flag(run.again())));
			}
		}
		return text.toString();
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
				runs.add(run);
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
				runs);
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
		return new OpenRun(position, due, covered, tries, fields.flag(), fields.flag());
	}

	private static void require(boolean sound) {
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

		private String text() {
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
