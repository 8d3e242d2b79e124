package io.leaderelection.benchmark;

import java.util.List;
import java.util.Locale;

/**
 * The figures beside their targets, as Markdown.
 */
final class Report {

	private final StringBuilder text = new StringBuilder();

	static String markdown() {
		Report report = new Report();
		report.comparison();
		report.targets();
		return report.text.toString();
	}

	private void comparison() {
		line("| Elector | Handover, ms | Crash, ms | Requests a minute |%n|---|---|---|---|");
		for (Contender contender : Contender.values()) {
			String crash = contender.key((contender == Contender.STARTER) ? "crash" : "expiry");
			line("| %s | %s | %s | %.0f |", contender.title, spread(contender.key("handover")), spread(crash),
					Samples.median(contender.key("steady-3")));
		}
		line("| This starter, followers idle for 95 s | %s | | |", spread("idle-handover-starter"));
		line("| This starter, no fast failover | | %s | |", spread("expiry-starter"));
		line("| Two bare Lease writes | %s | | |", spread("two-writes"));
	}

	private void targets() {
		line("%n| Measure | Result | At most | Met |%n|---|---|---|---|");
		for (String kind : List.of("handover", "idle-handover")) {
			String title = kind.equals("handover") ? "Handover" : "Handover after idling";
			target(title + ": median / best peer's median", "%.3f",
					Samples.median(kind + "-starter") / bestPeer("handover"), 0.1);
			target(title + ": median / two bare writes", "%.2f",
					Samples.median(kind + "-starter") / Samples.median("two-writes"), 3);
			target(title + ": worst / best peer's median", "%.3f",
					Samples.worst(kind + "-starter") / bestPeer("handover"), 1);
		}
		target("Crash: median / best peer's median", "%.3f", Samples.median("crash-starter") / bestPeer("expiry"), 0.1);
		target("Expiry to grant, worst, ms", "%.0f", Samples.worst("after-expiry-starter"), 200);
		for (int replicas : List.of(3, 30)) {
			target("Requests a minute, " + replicas + " replicas", "%.0f",
					Samples.median("steady-" + replicas + "-starter"), 33);
			target("Requests in a handover, " + replicas + " replicas", "%.0f",
					Samples.median("handover-requests-" + replicas + "-starter"), 2 * replicas + 2);
		}
		target("`isLeader()` / `System.nanoTime()`", "%.2f",
				Samples.median("isLeader-nanos") / Samples.median("nanoTime-nanos"), 2);
		target("`isLeader()`, bytes allocated", "%.2f", Samples.median("isLeader-bytes"), 0.01);
		target("Startup, with / without", "%.2f", Samples.median("startup-with") / Samples.median("startup-without"),
				1.15);
		target("Threads added", "%.0f", added("threads"), 8);
		target("Live heap added, MB", "%.1f", added("heap"), 25);
		line("%nThe starter adds %.0f jars, %.0f MB in all.", added("jars"), added("jar-size"));
	}

	private static double bestPeer(String measure) {
		return Contender.PEERS.stream().mapToDouble((peer) -> Samples.median(peer.key(measure))).min().orElseThrow();
	}

	private static double added(String measure) {
		return Samples.median(measure + "-with") - Samples.median(measure + "-without");
	}

	private static String spread(String name) {
		return String.format(Locale.ROOT, "%,.0f / %,.0f", Samples.median(name), Samples.worst(name));
	}

	private void target(String measure, String format, double result, double limit) {
		line("| %s | " + format + " | " + format + " | %s |", measure, result, limit,
				Double.isNaN(result) ? "not run" : (result <= limit) ? "yes" : "**no**");
	}

	private void line(String format, Object... values) {
		this.text.append(String.format(Locale.ROOT, format + "%n", values));
	}

}
