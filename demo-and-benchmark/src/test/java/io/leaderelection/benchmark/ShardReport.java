package io.leaderelection.benchmark;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

import static io.leaderelection.benchmark.Samples.median;
import static io.leaderelection.benchmark.Samples.worst;
import static io.leaderelection.benchmark.Table.figure;
import static io.leaderelection.benchmark.Table.spread;

/**
 * The figures of shards beside Camel's and their targets, as Markdown.
 */
final class ShardReport {

	private ShardReport() {
	}

	static String markdown() {
		return load().toString() + moves() + targets();
	}

	private static Table load() {
		Table table = new Table("While nothing moves", "No shards", "64 shards", "1,024 shards",
				(Table.median("shard-replicas-crowd") + " replicas, 1,024 shards").strip(), "Camel, 64");
		table.row("Requests a minute", loads((name) -> Table.median("shard-requests-" + name)));
		table.row("Threads of the leader", loads((name) -> Table.median("shard-threads-leader-" + name)));
		table.row("Threads of another replica", loads((name) -> Table.median("shard-threads-follower-" + name)));
		table.row("kB that a follower receives a minute", loads((name) -> Table.median("shard-received-kb-" + name)));
		table.row("Live heap, MB", loads((name) -> figure("%.1f", worst("shard-heap-" + name))));
		return table;
	}

	private static String[] loads(Function<String, String> cell) {
		return Stream.of("plain", "64", "1024", "crowd", "camel").map(cell).toArray(String[]::new);
	}

	private static Table moves() {
		Table table = new Table("Moves of shards, ms", "64 shards", "1,024 shards", "1,024 with a state", "Camel, 64");
		table.row("Graceful leave, until all are led", moves("shard-leave-"));
		table.row("Join, from ready until even", moves("shard-join-"));
		table.row("Join, from the first request", moves("shard-join-connected-"));
		table.row("Crash of a follower, told by Kubernetes", spread("shard-crash-follower"), "", "",
				spread("shard-crash-camel"));
		table.row("Crash of the leader, told by Kubernetes", spread("shard-crash-leader"), "", "", "");
		table.row("The election's own failover in those crashes", spread("shard-crash-election"), "", "", "");
		table.row("Crash of a follower, by expiry", spread("shard-expiry-follower"), "", "", "");
		table.row("Crash of the leader, by expiry", spread("shard-expiry-leader"), "", "", "");
		return table;
	}

	private static String[] moves(String measure) {
		return Stream.of("64", "1024", "state", "camel").map((name) -> spread(measure + name)).toArray(String[]::new);
	}

	private static Table targets() {
		Table table = Table.ofTargets("Measure of shards");
		table.target("Requests a minute, 64 shards", "%.0f", median("shard-requests-64"), 132);
		table.target("Requests a minute, 1,024 shards", "%.0f", median("shard-requests-1024"), 132);
		table.target("Requests / Camel's", "%.4f", median("shard-requests-64") / median("shard-requests-camel"), 0.01);
		table.target("Requests a replica, many replicas / three", "%.2f", perReplica("crowd") / perReplica("1024"), 1);
		table.target("Threads added, 64 shards", "%.0f", threadsAdded("64"), 4);
		table.target("Threads added, 1,024 shards", "%.0f", threadsAdded("1024"), 4);
		table.target("Graceful leave / Camel's", "%.3f", median("shard-leave-64") / median("shard-leave-camel"), 0.02);
		table.target("Join / Camel's", "%.3f", median("shard-join-64") / median("shard-join-camel"), 0.1);
		for (String victim : List.of("follower", "leader")) {
			table.target("A " + victim + "'s crash / the election's failover", "%.2f",
					median("shard-crash-" + victim) / median("shard-crash-election"), 1.5);
			table.target("A " + victim + "'s crash / the failover without shards", "%.2f",
					median("shard-crash-" + victim) / median("crash-starter"), 1.5);
			table.target("A " + victim + "'s crash by expiry, worst, ms", "%,.0f", worst("shard-expiry-" + victim),
					16_000);
		}
		table.target("`leadershipOf(key).isLeader()` / `System.nanoTime()`", "%.2f",
				median("keyIsLeader-nanos") / median("keyNanoTime-nanos"), 5);
		return table;
	}

	private static double perReplica(String name) {
		return median("shard-requests-" + name) / median("shard-replicas-" + name);
	}

	private static double threadsAdded(String name) {
		return Stream.of("shard-threads-leader-", "shard-threads-follower-")
			.mapToDouble((threads) -> median(threads + name) - median(threads + "plain"))
			.max()
			.orElseThrow();
	}

}
