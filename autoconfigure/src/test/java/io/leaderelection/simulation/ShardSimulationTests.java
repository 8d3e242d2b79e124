package io.leaderelection.simulation;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(NoLogs.class)
class ShardSimulationTests {

	@Test
	void noSeedBreaksAnInvariant() {
		Seeds.run(Subject.SHARDS, 200, 2000).values().forEach((tally) -> {
			assertThat(tally.sum("terms of shards")).isGreaterThanOrEqualTo(tally.sum("seeds") / 2);
			assertThat(tally.sum("runs of tasks")).isGreaterThanOrEqualTo(tally.sum("seeds") / 2);
		});
	}

	@ParameterizedTest(name = "{1}")
	@CsvSource({ "60420, a watch is kept through slow renewals", "115365, a member joins after it was released",
			"122602, a member with a longer Lease is waited out after an edit of its holder",
			"125990, a new replica whose readiness has come and gone passes its probe",
			"129792, a term begins in the turn that loses the table",
			"155102, a shard is not given again while an overlooked owner still drains it",
			"182602, a restored table hides a grant that its owner has not yet reported" })
	void aRareHistoryBreaksNone(long seed, String story) {
		assertThat(Simulation.history(seed, Subject.SHARDS)).as(story)
			.contains("GRANTED shard")
			.doesNotContain("VIOLATION");
	}

	@Test
	void aSeedAlwaysTellsTheSameStory() {
		assertThat(Simulation.history(7, Subject.SHARDS)).contains("GRANTED shard")
			.isEqualTo(Simulation.history(7, Subject.SHARDS));
	}

}
