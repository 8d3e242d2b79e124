package io.leaderelection.election.rules;

import java.time.Instant;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class ContainerExitTests {

	@ParameterizedTest
	@CsvSource({ "uid, id, Error, 10, 30, true", "uid, id, OOMKilled, 20, 20, true", "other, id, Error, 10, 30, false",
			"uid, sidecar, Error, 10, 30, false", "uid, id, ContainerStatusUnknown, 10, 30, false",
			"uid, id, Unknown, 10, 30, false", "uid, id, Error, 10, 19, false", "uid, id, Error, 21, 30, false" })
	void onlyTheHoldersOwnWitnessedExitIsProof(String podUid, String id, String reason, long started, long finished,
			boolean proof) {
		ContainerRef holder = new ContainerRef("ns", "pod", "uid", "id", Instant.ofEpochSecond(20));
		assertThat(new ContainerExit(podUid, id, reason, 137, Instant.ofEpochSecond(started),
				Instant.ofEpochSecond(finished))
			.provesDeathOf(holder)).isEqualTo(proof);
	}

	/** The predecessor may have exited earlier in that second, and is dated the same. */
	@ParameterizedTest
	@CsvSource({ "20, false", "21, true" })
	void anExitInTheSecondOfTheHoldersStartIsNoProof(long finished, boolean proof) {
		ContainerRef holder = new ContainerRef("ns", "pod", "uid", "id", Instant.ofEpochMilli(20_300));
		assertThat(
				new ContainerExit("uid", "id", "Error", 137, Instant.ofEpochSecond(10), Instant.ofEpochSecond(finished))
					.provesDeathOf(holder))
			.isEqualTo(proof);
	}

	@ParameterizedTest
	@CsvSource({ "0, true", "1, true", "254, true", "255, false", "-1, false" })
	void theCodesOfARuntimeThatCouldNotBeAskedAreNoProof(int exitCode, boolean proof) {
		Instant time = Instant.ofEpochSecond(20);
		assertThat(new ContainerExit("uid", "id", "Error", exitCode, time, time)
			.provesDeathOf(new ContainerRef("ns", "pod", "uid", "id", time))).isEqualTo(proof);
	}

}
