package io.leaderelection.shards.rules;

import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * Writes sets of shards briefly, as in {@code 0-3,9}.
 */
public final class ShardSetFormat {

	private ShardSetFormat() {
	}

	public static String format(Collection<Integer> shards) {
		BitSet set = new BitSet();
		shards.forEach(set::set);
		StringJoiner text = new StringJoiner(",");
		for (int first = set.nextSetBit(0); first >= 0; first = set.nextSetBit(set.nextClearBit(first))) {
			int last = set.nextClearBit(first) - 1;
			text.add((last > first) ? first + "-" + last : Integer.toString(first));
		}
		return text.toString();
	}

	static Set<Integer> parse(String text) {
		Set<Integer> shards = new HashSet<>();
		for (String range : text.isEmpty() ? new String[0] : text.split(",", -1)) {
			int dash = range.indexOf('-');
			int last = Objects.checkIndex(Integer.parseInt(range.substring(dash + 1)), Table.MOST_SHARDS);
			IntStream.rangeClosed((dash >= 0) ? Integer.parseInt(range.substring(0, dash)) : last, last)
				.forEach(shards::add);
		}
		return shards;
	}

}
