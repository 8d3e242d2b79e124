package io.leaderelection.harness;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.leaderelection.shardrecorder.ShardRecorder;
import io.leaderelection.shards.rules.KeyHash;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What all replicas report through {@link ShardRecorder}, on the machine's monotonic
 * clock.
 */
public final class ShardLedger {

	/** Enough to fall into each of 1,024 shards many times. */
	private static final int KEYS = 20_000;

	private final Map<ShardRecorder, Span> spans = new ConcurrentHashMap<>();

	private final Map<String, Long> readyTimes = new ConcurrentHashMap<>();

	private final Supplier<String> log;

	private int logLength;

	public ShardLedger() {
		this(() -> "");
	}

	/** A ledger that reads a growing log whenever it is asked. */
	public ShardLedger(Supplier<String> log) {
		this.log = log;
	}

	public void accept(String line) {
		int mark = line.indexOf(ShardRecorder.MARK);
		String[] fields = (mark >= 0) ? line.substring(mark + ShardRecorder.MARK.length()).split(" ") : new String[0];
		if (fields.length == 6) {
			record(fields[0], new ShardRecorder(fields[1], Integer.parseInt(fields[2]), Integer.parseInt(fields[3]),
					Long.parseLong(fields[4])), Long.parseLong(fields[5]));
		}
	}

	private void record(String what, ShardRecorder term, long time) {
		String name = term.identity().split("_")[0];
		switch (what) {
			case ShardRecorder.READY -> this.readyTimes.put(name, time);
			case ShardRecorder.WORK -> this.spans.compute(term, (key, known) -> new Span(name, term.count(),
					term.shard(), term.token(), (known != null) ? known.start() : time, time, false));
			default -> this.spans.computeIfPresent(term, (key, known) -> new Span(name, term.count(), term.shard(),
					term.token(), known.start(), known.lastWork(), true));
		}
	}

	/** Every term of every shard, the earliest first. */
	public synchronized List<Span> spans() {
		String text = this.log.get();
		int end = text.lastIndexOf('\n') + 1;
		text.substring(this.logLength, end).lines().forEach(this::accept);
		this.logLength = end;
		return this.spans.values().stream().sorted(Comparator.comparingLong(Span::start)).toList();
	}

	public long awaitReady(String name) {
		return Waits.present(name + " to be ready", () -> Optional.ofNullable(this.readyTimes.get(name)));
	}

	/** Each shard's latest term, unless that has ended or is not one of theirs. */
	public Spread spread(int count, Collection<String> names) {
		SortedMap<Integer, Span> latest = new TreeMap<>();
		spans().stream().filter((span) -> span.count() == count).forEach((span) -> latest.put(span.shard(), span));
		latest.values().removeIf((span) -> span.ended() || !names.contains(span.name()));
		return new Spread(count, Set.copyOf(names), latest);
	}

	/** Waits until just these replicas lead all shards, and differ by at most one. */
	public Spread awaitEven(int count, Collection<String> names) {
		return Waits.await(count + " shards spread over " + names).until(() -> spread(count, names), Spread::isEven);
	}

	/**
	 * Waits until each of these terms has a successor, and returns when the last began.
	 */
	public long awaitSuccessors(Collection<Span> terms) {
		assertThat(terms).isNotEmpty();
		Map<Integer, Span> before = terms.stream().collect(Collectors.toMap(Span::shard, (span) -> span));
		return Waits.present("successors for the shards " + before.keySet(), () -> {
			Map<Integer, Long> starts = new HashMap<>();
			spans().stream()
				.filter((span) -> before.containsKey(span.shard()) && span.start() > before.get(span.shard()).start())
				.forEach((span) -> starts.putIfAbsent(span.shard(), span.start()));
			return starts.values().stream().max(Long::compare).filter((last) -> starts.size() == before.size());
		});
	}

	/** Checks by key, since a key changes its shard when the count changes. */
	public void assertNoOverlap() {
		List<Span> all = spans();
		List<Integer> counts = all.stream().map(Span::count).distinct().toList();
		Map<List<Integer>, List<Span>> byShard = all.stream()
			.collect(Collectors.groupingBy((span) -> List.of(span.count(), span.shard())));
		IntStream.range(0, KEYS)
			.mapToObj((key) -> counts.stream()
				.map((count) -> List.of(count, KeyHash.shardOf("key-" + key, count)))
				.toList())
			.distinct()
			.forEach((shardsOfKey) -> assertInTurn(shardsOfKey.stream()
				.flatMap((shard) -> byShard.getOrDefault(shard, List.of()).stream())
				.sorted(Comparator.comparingLong(Span::start))
				.toList()));
	}

	private static void assertInTurn(List<Span> spans) {
		for (int i = 1; i < spans.size(); i++) {
			Span before = spans.get(i - 1);
			Span span = spans.get(i);
			assertThat(span.start()).as("two owners of one key: %s and %s", before, span)
				.isGreaterThan(before.lastWork());
			assertThat(span.token()).as("the fencing token of %s after %s", span, before).isGreaterThan(before.token());
		}
	}

	/** One term of one shard. */
	public record Span(String name, int count, int shard, long token, long start, long lastWork, boolean ended) {
	}

	/** Who leads which shard at one moment. A shard that nobody leads has no term. */
	public record Spread(int count, Set<String> names, SortedMap<Integer, Span> terms) {

		public List<Span> of(String name) {
			return this.terms.values().stream().filter((span) -> span.name().equals(name)).toList();
		}

		public boolean isEven() {
			IntSummaryStatistics sizes = this.names.stream().mapToInt((name) -> of(name).size()).summaryStatistics();
			return this.terms.size() == this.count && sizes.getMax() - sizes.getMin() <= 1;
		}

		/** When the last of its terms began. */
		public long since() {
			return this.terms.values().stream().mapToLong(Span::start).max().orElseThrow();
		}

		@Override
		public String toString() {
			return this.names.stream()
				.sorted()
				.map((name) -> name + " " + of(name).stream().map(Span::shard).toList())
				.collect(Collectors.joining(", "));
		}

	}

}
