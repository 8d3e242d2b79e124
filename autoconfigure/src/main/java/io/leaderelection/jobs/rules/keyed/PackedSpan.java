package io.leaderelection.jobs.rules.keyed;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;

import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.keyed.OpenRun.Kind;
import io.leaderelection.jobs.rules.keyed.Span.Redo;

/**
 * The compact form of what a span's plain parts do not say: numbers of seven bits a byte,
 * in Base64. Every later release must read it. Further numbers are passed over.
 */
final class PackedSpan {

	/** A range to redo is rounded out to so many parts of its span. */
	private static final int PARTS = 127;

	/** Stored by their place here. */
	private static final List<Kind> KINDS = List.of(Kind.SCHEDULED, Kind.EXTRA, Kind.PLACE, Kind.FAILED);

	private static final int RUNNING = 4;

	private static final int ORDERED = 8;

	private static final int AGAIN = 16;

	private static final int FOLLOWED = 32;

	private PackedSpan() {
	}

	/**
	 * Packs a span.
	 * @param floor what its plain part gives as covered
	 * @param runs those that have no plain part
	 */
	static String text(Span span, long floor, List<OpenRun> runs) {
		ByteArrayOutputStream out = new ByteArrayOutputStream();
		Redo redo = span.redo();
		long start = span.range().from();
		write(out, span.covered() - floor, span.unlisted(), (redo != null) ? redo.after() - floor + 1 : 0);
		if (redo != null) {
			write(out, (redo.range().from() - start) / partOf(span), (redo.range().to() - 1 - start) / partOf(span));
		}
		write(out, span.receipts().size());
		span.receipts().forEach((receipt) -> write(out, receipt.position(), receipt.mark()));
		write(out, runs.size());
		for (OpenRun first : runs) {
			write(out, first.position() - start);
			start = first.position();
			for (OpenRun run = first; run != null; run = run.then()) {
				write(out, run, span.covered());
			}
		}
		return Base64.getEncoder().withoutPadding().encodeToString(out.toByteArray());
	}

	private static void write(ByteArrayOutputStream out, OpenRun run, long base) {
		AttemptCounts tries = run.tries();
		write(out,
				KINDS.indexOf(run.kind()) + (tries.running() ? RUNNING : 0) + (run.ordered() ? ORDERED : 0)
						+ (run.again() ? AGAIN : 0) + ((run.then() != null) ? FOLLOWED : 0),
				offset(run.covered(), base), offset(run.due(), run.covered()),
				offset((tries.retryAt() != null) ? run.nextAttempt() : 0, base), offset(run.redoUntil(), base),
				tries.count(), tries.failures(), tries.deaths());
	}

	/** 0 for no time, odd for one from the base on, and even for an earlier one. */
	private static long offset(long time, long base) {
		if (time == 0) {
			return 0;
		}
		return (time >= base) ? 2 * (time - base) + 1 : 2 * (base - time);
	}

	private static void write(ByteArrayOutputStream out, long... numbers) {
		for (long number : numbers) {
			for (; (number >>> 7) != 0; number >>>= 7) {
				out.write((int) number | 0x80);
			}
			out.write((int) number);
		}
	}

	private static long partOf(Span span) {
		return span.range().size() / PARTS + 1;
	}

	/**
	 * Completes a span that was read from its plain parts.
	 * @throws IllegalArgumentException if the text is unsound
	 */
	static Span read(String text, Span plain) {
		ByteBuffer in = ByteBuffer.wrap(Base64.getDecoder().decode(text));
		KeyRange range = plain.range();
		long covered = time(plain.covered() + number(in));
		int unlisted = count(in);
		long after = number(in);
		Redo redo = null;
		if (after != 0) {
			long first = number(in);
			long last = number(in);
			SweepFormat.require(first >= 0 && first <= last && last < PARTS);
			redo = new Redo(
					new KeyRange(range.from() + first * partOf(plain), range.from() + (last + 1) * partOf(plain))
						.within(range),
					time(plain.covered() + after - 1));
		}
		List<Receipt> receipts = new ArrayList<>();
		for (int i = count(in); i > 0; i--) {
			receipts.add(new Receipt(number(in), number(in)));
		}
		List<OpenRun> runs = new ArrayList<>(plain.runs());
		long position = range.from();
		for (int i = count(in); i > 0; i--) {
			position += number(in);
			SweepFormat.require(range.contains(position));
			runs.add(run(in, position, covered));
		}
		runs.sort(Comparator.comparingLong(OpenRun::position));
		return new Span(range, plain.version(), covered, plain.next(), plain.status(), runs, redo, unlisted, receipts);
	}

	private static OpenRun run(ByteBuffer in, long position, long base) {
		int flags = count(in);
		long covered = time(in, base);
		long due = time(in, covered);
		long retryAt = time(in, base);
		long redoUntil = time(in, base);
		AttemptCounts tries = new AttemptCounts(count(in), count(in), count(in), (flags & RUNNING) != 0,
				(retryAt > 0) ? Instant.ofEpochMilli(retryAt) : null);
		return new OpenRun(position, KINDS.get(flags % RUNNING), due, covered, tries, (flags & ORDERED) != 0,
				(flags & AGAIN) != 0, redoUntil, ((flags & FOLLOWED) != 0) ? run(in, position, base) : null);
	}

	private static long time(ByteBuffer in, long base) {
		long offset = number(in);
		return (offset == 0) ? 0 : time(base + ((offset % 2 == 0) ? -offset / 2 : offset / 2));
	}

	private static long time(long time) {
		SweepFormat.require(time >= 0 && time <= Progress.NEVER.toEpochMilli());
		return time;
	}

	private static int count(ByteBuffer in) {
		long count = number(in);
		SweepFormat.require(count >= 0 && count <= Integer.MAX_VALUE / 2);
		return (int) count;
	}

	private static long number(ByteBuffer in) {
		long number = 0;
		for (int shift = 0;; shift += 7) {
			SweepFormat.require(in.hasRemaining());
			byte next = in.get();
			number |= (next & 0x7FL) << shift;
			if (next >= 0) {
				return number;
			}
		}
	}

}
