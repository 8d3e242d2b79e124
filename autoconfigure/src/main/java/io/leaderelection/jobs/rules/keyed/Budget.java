package io.leaderelection.jobs.rules.keyed;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Fits the progress of all keyed jobs into one Lease. It gives up, in turn: the form that
 * 0.3.0 reads exactly, which keys have failed for good, and the list of runs that are
 * owed. None of that loses a run.
 */
public final class Budget {

	/** Two thirds of what the API server allows for all annotations. */
	public static final int BYTES = 168 * 1024;

	/** As many as 0.3.0 lets await a retry. */
	private static final int MOST_PLAIN_RUNS = 1600;

	/** More cannot fit, however they are packed. */
	private static final int MOST_RUNS = 10_000;

	private Budget() {
	}

	/** Each job's stored form, all together within so many bytes. */
	public static Map<String, String> fit(Map<String, KeyedProgress> jobs, int room) {
		Map<String, KeyedProgress> fitted = new HashMap<>(jobs);
		long most = Math.min(MOST_RUNS, runsIn(spansOf(jobs.values())));
		for (boolean plain = most <= MOST_PLAIN_RUNS;; plain = false) {
			UnaryOperator<Span> shorter = listing(spansOf(fitted.values()), most);
			fitted.replaceAll((job, progress) -> progress.map(shorter));
			Map<String, String> texts = new HashMap<>();
			long bytes = 0;
			for (Map.Entry<String, KeyedProgress> job : fitted.entrySet()) {
				String text = SweepFormat.text(job.getValue(), plain);
				texts.put(job.getKey(), text);
				bytes += job.getKey().getBytes(StandardCharsets.UTF_8).length + text.length() + "{\"\":\"\"}".length();
			}
			if (bytes <= room || most == 0) {
				return texts;
			}
			most = plain ? most : most * room / bytes * 9 / 10;
		}
	}

	/** Leaves out early what no Lease would have room for. */
	public static KeyedProgress trim(KeyedProgress progress) {
		return progress.map(listing(progress.spans(), MOST_RUNS));
	}

	/** Shortens each span, so that together they list about so many runs. */
	private static UnaryOperator<Span> listing(List<Span> spans, long most) {
		long runs = runsIn(spans);
		if (runs <= most) {
			return UnaryOperator.identity();
		}
		int[] needs = spans.stream().mapToInt(Budget::need).sorted().toArray();
		long needed = Arrays.stream(needs).asLongStream().sum();
		if (needed <= most) {
			return (span) -> span.listing(
					need(span) + (int) ((span.runs().size() - need(span)) * (most - needed) / (runs - needed)), true);
		}
		// Equal shares, so that a span with few runs does not pay for one with many.
		long left = most;
		int served = 0;
		while (needs[served] <= left / (needs.length - served)) {
			left -= needs[served++];
		}
		int share = (int) (left / (needs.length - served));
		return (span) -> span.listing(Math.min(share, need(span)), most > 0);
	}

	/** How many runs it must list for none to be redone. */
	private static int need(Span span) {
		return (int) span.runs().stream().filter((run) -> run.kind() != OpenRun.Kind.FAILED).count();
	}

	private static List<Span> spansOf(Collection<KeyedProgress> jobs) {
		return jobs.stream().flatMap((progress) -> progress.spans().stream()).toList();
	}

	private static long runsIn(List<Span> spans) {
		return spans.stream().mapToLong((span) -> span.runs().size()).sum();
	}

}
