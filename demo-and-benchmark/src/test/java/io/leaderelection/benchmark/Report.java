package io.leaderelection.benchmark;

import java.util.List;
import java.util.Locale;

import static io.leaderelection.benchmark.Samples.median;
import static io.leaderelection.benchmark.Samples.worst;
import static io.leaderelection.benchmark.Table.spread;

/**
 * The election's figures beside their targets, as Markdown.
 */
final class Report {

	private Report() {
	}

	static String markdown() {
		return comparison().toString() + routing() + targets() + jars();
	}

	private static Table comparison() {
		Table table = new Table("Elector", "Handover, ms", "Crash, ms", "Requests a minute");
		for (Contender contender : Contender.values()) {
			table.row(contender.title, spread(contender.key("handover")),
					spread(contender.key((contender == Contender.STARTER) ? "crash" : "expiry")),
					Table.median(contender.key("steady-3")));
		}
		table.row("This starter, followers idle for 95 s", spread("idle-handover-starter"), "", "");
		table.row("This starter, no fast failover", "", spread("expiry-starter"), "");
		table.row("Two bare Lease writes", spread("two-writes"), "", "");
		return table;
	}

	private static Table routing() {
		Table table = new Table("From deleting the leader's pod", "ms");
		table.row("A successor is ready in the leader Service", spread("routing-ready"));
		table.row("It answers through kube-proxy", spread("routing-answered"));
		return table;
	}

	private static Table targets() {
		Table table = Table.ofTargets("Measure");
		for (String kind : List.of("handover", "idle-handover")) {
			String title = kind.equals("handover") ? "Handover" : "Handover after idling";
			table.target(title + ": median / best peer's median", "%.3f",
					median(kind + "-starter") / bestPeer("handover"), 0.1);
			table.target(title + ": median / two bare writes", "%.2f", median(kind + "-starter") / median("two-writes"),
					3);
			table.target(title + ": worst / best peer's median", "%.3f",
					worst(kind + "-starter") / bestPeer("handover"), 1);
		}
		table.target("Crash: median / best peer's median", "%.3f", median("crash-starter") / bestPeer("expiry"), 0.1);
		table.target("Expiry to grant, worst, ms", "%.0f", worst("after-expiry-starter"), 200);
		table.target("Pod deletion to a ready successor, worst, ms", "%.0f", worst("routing-ready"), 1500);
		for (int replicas : List.of(3, 30)) {
			table.target("Requests a minute, " + replicas + " replicas", "%.0f",
					median("steady-" + replicas + "-starter"), 33);
			table.target("Requests in a handover, " + replicas + " replicas", "%.0f",
					median("handover-requests-" + replicas + "-starter"), 2 * replicas + 2);
		}
		table.target("`isLeader()` / `System.nanoTime()`", "%.2f", median("isLeader-nanos") / median("nanoTime-nanos"),
				2);
		table.target("`isLeader()`, bytes allocated", "%.2f", median("isLeader-bytes"), 0.01);
		table.target("Startup, with / without", "%.2f", median("startup-with") / median("startup-without"), 1.06);
		table.target("Threads added", "%.0f", added("threads"), 8);
		table.target("Live heap added, MB", "%.1f", added("heap"), 25);
		return table;
	}

	private static String jars() {
		return Samples.has("jars-with") ? String.format(Locale.ROOT, "%nThe starter adds %.0f jars, %.0f MB in all.%n",
				added("jars"), added("jar-size")) : "";
	}

	private static double bestPeer(String measure) {
		return Contender.PEERS.stream().mapToDouble((peer) -> median(peer.key(measure))).min().orElseThrow();
	}

	private static double added(String measure) {
		return median(measure + "-with") - median(measure + "-without");
	}

}
