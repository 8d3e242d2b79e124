package io.leaderelection.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A Markdown table of what was measured. A figure that was not is NaN, and leaves its
 * cell empty. A row with no figure is left out, and so is a table with no row.
 */
final class Table {

	private final List<String> headings;

	private final List<String> rows = new ArrayList<>();

	Table(String... headings) {
		this.headings = List.of(headings);
	}

	static Table ofTargets(String title) {
		return new Table(title, "Result", "At most", "Met");
	}

	static String figure(String format, double value) {
		return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
	}

	static String median(String samples) {
		return figure("%,.0f", Samples.median(samples));
	}

	/** The median and the worst. */
	static String spread(String samples) {
		return Samples.has(samples) ? median(samples) + " / " + figure("%,.0f", Samples.worst(samples)) : "";
	}

	void row(String title, String... cells) {
		if (Stream.of(cells).anyMatch((cell) -> !cell.isEmpty())) {
			this.rows.add("| " + title + " | " + String.join(" | ", cells) + " |\n");
		}
	}

	void target(String measure, String format, double result, double limit) {
		if (!Double.isNaN(result)) {
			row(measure, figure(format, result), figure(format, limit), (result <= limit) ? "yes" : "**no**");
		}
	}

	@Override
	public String toString() {
		return this.rows.isEmpty() ? "" : "\n| " + String.join(" | ", this.headings) + " |\n"
				+ "|---".repeat(this.headings.size()) + "|\n" + String.join("", this.rows);
	}

}
