package io.leaderelection.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A Markdown table of what was measured. A figure that was not is NaN, and leaves its
 * cell empty. A row, a column or a table with no figure is left out.
 */
final class Table {

	private final List<String> headings;

	private final List<List<String>> rows = new ArrayList<>();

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
			this.rows.add(Stream.concat(Stream.of(title), Stream.of(cells)).toList());
		}
	}

	void target(String measure, String format, double result, double limit) {
		if (!Double.isNaN(result)) {
			row(measure, figure(format, result), figure(format, limit), (result <= limit) ? "yes" : "**no**");
		}
	}

	@Override
	public String toString() {
		if (this.rows.isEmpty()) {
			return "";
		}
		List<Integer> columns = IntStream.range(0, this.headings.size())
			.filter((column) -> this.rows.stream().anyMatch((row) -> !row.get(column).isEmpty()))
			.boxed()
			.toList();
		return "\n" + line(this.headings, columns) + "|---".repeat(columns.size()) + "|\n"
				+ this.rows.stream().map((row) -> line(row, columns)).collect(Collectors.joining());
	}

	private static String line(List<String> cells, List<Integer> columns) {
		return columns.stream().map(cells::get).collect(Collectors.joining(" | ", "| ", " |\n"));
	}

}
