package io.leaderelection.benchmark;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import io.leaderelection.harness.ShardedRelease;
import io.leaderelection.harness.Traffic;
import io.leaderelection.harness.Traffic.Write;
import io.leaderelection.recorder.RecordedWrites;
import io.leaderelection.shardrecorder.MvcFeeds;
import io.leaderelection.shardrecorder.RecordedCarts;
import io.leaderelection.shardrecorder.RecordedShardEvents;

/**
 * The part that writes through rolling updates, from a client that never retries, with
 * streams open.
 */
final class Rollouts {

	private static final int UPDATES = Size.runs(5);

	private static final int WRITES_PER_UPDATE = 2000;

	private static final int SHARDS = 64;

	/** The chart's own, which the harness shortens. */
	private static final String PRE_STOP = "preStopSeconds=5";

	private Rollouts() {
	}

	static void measure() {
		try (Release release = new Release()) {
			ShardedRelease sharded = new ShardedRelease(release, SHARDS, RecordedShardEvents.class,
					RecordedWrites.class, RecordedCarts.class, MvcFeeds.class);
			sharded.helm(PRE_STOP);
			sharded.awaitEven(release.awaitPods(3, PodView::isReady));
			List<Double> moves = new ArrayList<>();
			try (Traffic traffic = new Traffic(release)) {
				long began = System.nanoTime();
				for (int update = 1; update <= UPDATES; update++) {
					int terms = sharded.ledger.spans().size();
					String tag = (update % 2 == 1) ? "2" : "1";
					sharded.helm(PRE_STOP, "image.tag=" + tag);
					release.kubectl("rollout", "status", "deployment/" + Release.NAME, "--timeout=5m");
					sharded.awaitEven(release.awaitPods(3, (pod) -> pod.isReady() && pod.hasVersion(tag)));
					traffic.awaitWrites(Size.isSmallest() ? 0 : update * WRITES_PER_UPDATE);
					moves.add((sharded.ledger.spans().size() - terms) / (double) SHARDS);
					System.out.printf("%tT update %d: %.2f moves%n", System.currentTimeMillis(), update,
							moves.get(update - 1));
				}
				save(traffic.outcome(), began);
			}
			Samples.save("rollout-moves", moves);
			sharded.ledger.assertNoOverlap();
		}
	}

	private static void save(Traffic.Outcome outcome, long began) {
		outcome.failed().stream().limit(20).forEach((write) -> System.out.println("Failed: " + write));
		List<Write> timed = outcome.writes().stream().filter((write) -> write.began() > began).toList();
		timed.stream()
			.sorted(Comparator.comparingDouble(Write::millis).reversed())
			.limit(10)
			.forEach((write) -> System.out.println("Slow: " + write));
		Samples.save("rollout-writes", outcome.writes().size());
		Samples.save("rollout-failed", outcome.failed().size());
		Samples.save("rollout-repeated", outcome.repeated().size());
		Samples.save("rollout-lost", outcome.lost().size());
		Samples.save("rollout-cold", outcome.cold().size());
		Samples.save("rollout-request", timed.stream().map(Write::millis).toList());
	}

	static String markdown() {
		Table table = Table.ofTargets("Rolling updates, with " + Table.median("rollout-writes") + " writes");
		table.target("Failed writes", "%,.0f", Samples.worst("rollout-failed"), 0);
		table.target("Repeated writes", "%,.0f", Samples.worst("rollout-repeated"), 0);
		table.target("Lost writes", "%,.0f", Samples.worst("rollout-lost"), 0);
		table.target("Terms with a write served cold", "%,.0f", Samples.worst("rollout-cold"), 0);
		table.target("Moves for each shard, in the worst update", "%.2f", Samples.worst("rollout-moves"), 1.1);
		table.target("The slowest request, ms", "%,.0f", Samples.worst("rollout-request"), 500);
		List<Double> times = Samples.sorted("rollout-request");
		table.row("The median request, ms", Table.median("rollout-request"), "", "");
		table.row("The 99th percentile, ms", Table.figure("%,.0f", times.get(times.size() * 99 / 100)), "", "");
		return table.toString();
	}

}
