package io.leaderelection.benchmark;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Every run as a dot, on a logarithmic axis from 10 ms to 30 s, as SVG.
 */
final class Plot {

	private static final int ROW = 24;

	private final StringBuilder svg = new StringBuilder();

	private int y = 6;

	/** Drawn with the first of its rows that was measured. */
	private String heading;

	static boolean hasRows() {
		return !new Plot().draw().svg.isEmpty();
	}

	static String svg() {
		return new Plot().draw().finish();
	}

	private Plot draw() {
		heading("Graceful handover: release to successor granted");
		row(Contender.STARTER.title, "handover-starter");
		row("after 95 s idle", "idle-handover-starter");
		Contender.PEERS.forEach((peer) -> row(peer.title, peer.key("handover")));
		heading("Crash: SIGKILL to successor granted");
		row(Contender.STARTER.title, "crash-starter");
		row("no fast failover", "expiry-starter");
		Contender.PEERS.forEach((peer) -> row(peer.title, peer.key("expiry")));
		return this;
	}

	private void heading(String text) {
		this.heading = text;
	}

	private void row(String label, String samples) {
		if (!Samples.has(samples)) {
			return;
		}
		if (this.heading != null) {
			this.y += ROW + 6;
			add("<text x='12' y='%d' font-weight='bold'>%s</text>", this.y, this.heading);
			this.heading = null;
		}
		this.y += ROW;
		String colour = samples.endsWith("starter") ? "#1a7f37" : "#57606a";
		add("<text x='130' y='%d' text-anchor='end'>%s</text>", this.y, label);
		for (double millis : List.of(10.0, 100.0, 1000.0, 10_000.0)) {
			add("<path d='M%.1f %dv%d' stroke='#d0d7de'/>", x(millis), this.y - 16, ROW);
		}
		Samples.sorted(samples)
			.forEach((millis) -> add("<circle cx='%.1f' cy='%d' r='4' fill='%s' fill-opacity='0.4'/>", x(millis),
					this.y - 4, colour));
		add("<path d='M%.1f %dv18' stroke='%s' stroke-width='2'/>", x(Samples.median(samples)), this.y - 13, colour);
		add("<text x='748' y='%d' text-anchor='end' fill='%s'>%,.0f ms</text>", this.y, colour,
				Samples.median(samples));
	}

	private String finish() {
		new TreeMap<>(Map.of(10, "10 ms", 100, "100 ms", 1000, "1 s", 10_000, "10 s")).forEach((millis,
				label) -> add("<text x='%.1f' y='%d' text-anchor='middle'>%s</text>", x(millis), this.y + ROW, label));
		add("<text x='748' y='%d' text-anchor='end'>median</text>", this.y + ROW);
		return "<svg xmlns='http://www.w3.org/2000/svg' width='760' height='" + (this.y + ROW + 14)
				+ "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n"
				+ this.svg + "</svg>\n";
	}

	private static double x(double millis) {
		return 170 + 145 * (Math.log10(millis) - 1);
	}

	private void add(String format, Object... values) {
		this.svg.append(String.format(Locale.ROOT, format + "%n", values));
	}

}
