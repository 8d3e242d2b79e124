package io.leaderelection.benchmark;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Footprint;
import io.leaderelection.harness.Waits;
import io.leaderelection.keyedrecorder.EmptyKeyedJob;
import io.leaderelection.keyedrecorder.RunLog;
import io.leaderelection.shardrecorder.RecordedShardEvents;

import static io.leaderelection.benchmark.Samples.median;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A keyed job beside db-scheduler: three replicas with four threads each, and empty runs.
 */
final class KeyedJobs {

	private static final int SHARDS = 64;

	private static final int FEW = 10_000;

	private static final int MANY = 100_000;

	private static final int MOST = 1_000_000;

	/** Requests are counted for this long, or for the whole of a longer burst. */
	private static final Duration LEAST_WINDOW = Duration.ofSeconds(10);

	private KeyedJobs() {
	}

	static void measure() {
		try (ShardContest idle = new ShardContest(SHARDS).fill(3)) {
			ShardContest.settle();
			Samples.save("keyed-requests-idle", requestsAMinute(idle.arena, Instant.now(), LEAST_WINDOW));
		}
		bursts(FEW, 10, Size.runs(3));
		bursts(MANY, 10, Size.runs(3));
		bursts(MOST, 30, Size.runs(2));
		try (Arena arena = start(scaled(MANY), "0 0 0 29 2 SAT", RunLog.PROBES)) {
			Samples.save("keyed-late-starter", lateness(arena.running(), Instant.now().plusSeconds(5)));
		}
		try (DbScheduler peer = new DbScheduler()) {
			for (int keys : List.of(FEW, MANY)) {
				Instant due = Instant.now().plusSeconds((keys == FEW) ? 10 : 20).truncatedTo(ChronoUnit.SECONDS);
				peer.schedule(scaled(keys), due, false);
				assertThat(Instant.now()).as("the end of the inserts").isBefore(due);
				Samples.save("keyed-burst-peer-" + keys, awaitBurst(peer.replicas, scaled(keys), due));
			}
			// Its keys are all due tomorrow now.
			Instant from = Instant.now().plusSeconds(5);
			peer.addProbes(from);
			Samples.save("keyed-late-peer", lateness(peer.replicas, from.plusSeconds(2)));
		}
	}

	static int scaled(int keys) {
		return Size.isSmallest() ? keys / 100 : keys;
	}

	static Arena start(int keys, String cron, int probes, String... options) {
		Arena arena = new Arena();
		arena.allowShards();
		arena.allow("", "events", "create");
		Application application = Application.sample()
			.withPackageOf(EmptyKeyedJob.class, RecordedShardEvents.class)
			.withJvmOptions(Contender.QUIET)
			.withJvmOptions("-Xmx1g", "-Dkeyed.keys=" + keys, "-Dkeyed.cron=" + cron, "-Dkeyed.probes=" + probes)
			.withJvmOptions(options)
			.with("--leader-election.shards=" + SHARDS);
		IntStream.range(0, 3).forEach((i) -> arena.start(arena.nextName(), application, null));
		arena.awaitEven(SHARDS);
		return arena;
	}

	private static void bursts(int keys, int seconds, int count) {
		List<Long> millis = new ArrayList<>();
		List<Double> requests = new ArrayList<>();
		try (Arena arena = start(scaled(keys), "*/" + seconds + " * * * * *", 0)) {
			// By then the last owner has read its keys.
			long first = (Instant.now().getEpochSecond() + seconds / 2) / seconds + 1;
			for (int i = 0; i < count; i++) {
				Instant due = Instant.ofEpochSecond((first + i) * seconds);
				millis.add(awaitBurst(arena.running(), scaled(keys), due));
				requests.add(requestsAMinute(arena, due,
						Duration.ofMillis(Math.max(millis.get(i), LEAST_WINDOW.toMillis()))));
			}
			List<Footprint> footprints = arena.running().stream().map(Footprint::of).toList();
			Samples.save("keyed-heap-" + keys, footprints.stream().mapToLong(Footprint::liveHeapBytes).sum());
			Samples.save("keyed-threads-" + keys, footprints.stream().map(Footprint::threads).toList());
			Samples.save("keyed-stored-" + keys,
					arena.lease().require().getMetadata().getAnnotations().get("leaderelection.io/sweeps").length());
		}
		Samples.save("keyed-burst-starter-" + keys, millis);
		Samples.save("keyed-requests-" + keys, requests);
	}

	/** Returns the milliseconds from the due time until every key has run, once. */
	static long awaitBurst(List<? extends Child> replicas, int keys, Instant due) {
		Supplier<List<long[]>> lines = () -> lines(replicas, RunLog.BURST)
			.filter((line) -> line[0] == due.toEpochMilli())
			.toList();
		long runs = Waits.await(keys + " runs")
			.atMost(Duration.ofMinutes(10))
			.pollInterval(Duration.ofMillis(500))
			.until(() -> lines.get().stream().mapToLong((line) -> line[1]).sum(), (sum) -> sum >= keys);
		assertThat(runs).isEqualTo(keys);
		return lines.get().stream().mapToLong((line) -> line[2]).max().orElseThrow() - due.toEpochMilli();
	}

	/** The 99th percentile, in milliseconds, over two periods of the probes. */
	private static double lateness(List<? extends Child> replicas, Instant from) {
		Instant until = from.plus(RunLog.PROBE_PERIOD.multipliedBy(2));
		Waits.pause(Duration.between(Instant.now(), until));
		List<Long> micros = Waits.await("all probes")
			.until(() -> lines(replicas, RunLog.LATE)
				.filter((line) -> line[0] >= from.toEpochMilli() && line[0] < until.toEpochMilli())
				.map((line) -> line[1])
				.sorted()
				.toList(), (all) -> all.size() == 2 * RunLog.PROBES);
		return micros.get(micros.size() * 99 / 100) / 1e3;
	}

	private static Stream<long[]> lines(List<? extends Child> replicas, String mark) {
		return replicas.stream()
			.flatMap(Child::lines)
			.filter((line) -> line.startsWith(mark))
			.map((line) -> Stream.of(line.split(" ")).skip(1).mapToLong(Long::parseLong).toArray());
	}

	private static double requestsAMinute(Arena arena, Instant from, Duration window) {
		Instant until = from.plus(window);
		Waits.pause(Duration.ofMillis(Math.max(0, Duration.between(Instant.now(), until).toMillis())));
		return arena.server.requests(arena.namespace, from, until).size() * 60_000.0 / window.toMillis();
	}

	static String markdown() {
		Table bursts = new Table("Keys due at once", "This starter, ms", "db-scheduler, ms", "Requests a minute",
				"Threads", "Bytes stored");
		for (int keys : List.of(FEW, MANY, MOST)) {
			bursts.row(Table.figure("%,.0f", keys), Table.spread("keyed-burst-starter-" + keys),
					Table.median("keyed-burst-peer-" + keys), Table.median("keyed-requests-" + keys),
					Table.median("keyed-threads-" + keys), Table.median("keyed-stored-" + keys));
		}
		Table others = new Table("Keyed jobs", "This starter", "db-scheduler");
		others.row("Lateness, 99th percentile, ms", Table.figure("%.1f", median("keyed-late-starter")),
				Table.median("keyed-late-peer"));
		others.row("Live heap for each key, bytes",
				Table.figure("%.0f",
						(median("keyed-heap-" + MOST) - median("keyed-heap-" + FEW)) / (scaled(MOST) - scaled(FEW))),
				"");
		Table targets = Table.ofTargets("Keyed jobs");
		targets.target("100,000 keys: median / db-scheduler's", "%.3f",
				median("keyed-burst-starter-" + MANY) / median("keyed-burst-peer-" + MANY), 0.1);
		for (int keys : List.of(FEW, MANY)) {
			targets.target(Table.figure("Time for ten times %,.0f keys / time for those", keys), "%.1f",
					median("keyed-burst-starter-" + 10 * keys) / median("keyed-burst-starter-" + keys),
					10 * Math.log(10.0 * keys) / Math.log(keys));
		}
		targets.target("Lateness / db-scheduler's", "%.3f", median("keyed-late-starter") / median("keyed-late-peer"),
				0.1);
		targets.target("Requests in the largest burst / those of idle shards", "%.2f",
				median("keyed-requests-" + MOST) / median("keyed-requests-idle"), 2);
		return bursts.toString() + others + targets;
	}

}
