package io.leaderelection.shards.rules;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;

import io.leaderelection.election.rules.Timings;
import io.leaderelection.shards.rules.Table.Grant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class ShardFormatTests {

	private static final Member A = new Member(0, "pod a_1#2");

	private static final Member B = new Member(17, "b#1");

	private static final Table TABLE = new Table(40, 8, Map.of(0, new Grant(A, 7, false), 1, new Grant(A, 7, true), 5,
			new Grant(A, 31, false), 7, new Grant(B, 40, false)), Set.of(B));

	// These are stored formats: every later release must read them.
	private static final Map<String, String> STORED_TABLE = Map.of("serial", "40", "count", "8", "owner 0 pod a_1#2",
			"0-1@7 5@31", "owner 17 b#1", "7@40", "recalled", "1", "unconfirmed 17 b#1", "", "checksum", "43651a46");

	private static final Map<String, String> STORED_REPORT = Map.of("member", "b#1", "wants", "8", "seen", "40",
			"holds", "0-2,7", "refuses", "", "checksum", "12db5812");

	@Test
	void aTableHasOneStoredForm() {
		assertThat(ShardFormat.encode(TABLE)).isEqualTo(STORED_TABLE);
		assertThat(ShardFormat.decodeTable(STORED_TABLE)).isEqualTo(TABLE);
	}

	@Test
	void aReportHasOneStoredForm() {
		MemberReport report = new MemberReport("b#1", 8, 40, Set.of(0, 1, 2, 7), Set.of(), Condition.UNTOLD, "");
		assertThat(ShardFormat.encode(report)).isEqualTo(STORED_REPORT);
		assertThat(ShardFormat.decodeReport(STORED_REPORT)).isEqualTo(report);
	}

	@Test
	void aConditionAndARevisionAddKeysToAReport() {
		MemberReport report = new MemberReport("b#1", 8, 40, Set.of(0, 1, 2, 7), Set.of(), new Condition(Rank.FAILING,
				2 * Timings.SECOND, Set.of(1, 2), 6 * Timings.SECOND, Set.of(2, 5), Set.of(5)), "7d9f8b6c5d");
		Map<String, String> stored = new HashMap<>(STORED_REPORT);
		stored.putAll(Map.of("rank", "failing", "period", "2000", "failing", "1-2", "proof", "6000", "avoids", "2,5",
				"tries", "5", "revision", "7d9f8b6c5d"));
		assertThat(ShardFormat.encode(report)).isEqualTo(ShardFormat.sealed(stored));
		assertThat(ShardFormat.decodeReport(ShardFormat.sealed(stored))).isEqualTo(report);
		assertThat(ShardFormat.decodeReport(ShardFormat.sealed(with(stored, "rank", "of a later release")))
			.condition()
			.rank()).isEqualTo(Rank.UNREADY);
	}

	@Test
	void anEditMakesEitherUnreadable() {
		assertThat(ShardFormat.decodeTable(with(STORED_TABLE, "owner 17 b#1", "6@40"))).isNull();
		assertThat(ShardFormat.decodeReport(with(STORED_REPORT, "holds", ""))).isNull();
		assertThat(ShardFormat.decodeTable(Map.of())).isNull();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', value = { "count|0", "count|1025", "count|7", "serial|x", "recalled|0-2147483647",
			"recalled|-1", "recalled|1,", "owner 100 c|2@1", "owner 3|2@1", "owner 3 c|2", "unconfirmed x y|a" })
	void nonsenseWithTheRightChecksumIsUnreadableToo(String key, String value) {
		assertThat(ShardFormat.decodeTable(ShardFormat.sealed(with(STORED_TABLE, key, value)))).isNull();
	}

	@Test
	void aKeyOfALaterReleaseIsIgnored() {
		assertThat(ShardFormat.decodeTable(ShardFormat.sealed(with(STORED_TABLE, "weights", "1")))).isEqualTo(TABLE);
	}

	private static Map<String, String> with(Map<String, String> notes, String key, String value) {
		Map<String, String> changed = new HashMap<>(notes);
		changed.put(key, value);
		return changed;
	}

}
