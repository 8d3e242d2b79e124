package io.leaderelection.election.driver;

import java.util.OptionalLong;
import java.util.Set;

import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class ElectionLogTests {

	private long now;

	private final ElectionLog log = new ElectionLog(new ElectionSettings("me", "ns/app", "server",
			new Timings(3 * Timings.SECOND, 2, 1, 1), ElectionSettings.AfterLoss.RETIRE, Set.of(), null),
			() -> this.now, "");

	@Test
	void anHourLongOutageTakesTwoLines(CapturedOutput output) {
		for (int attempt = 0; attempt < 1800; attempt++) {
			report(null, new Failure(Failure.Kind.FAILED, "attempt " + attempt));
		}
		report(null, null);
		assertThat(output.getOut().lines()).satisfiesExactly((line) -> assertThat(line).contains("attempt 0"),
				(line) -> assertThat(line).contains("works again"));
	}

	@Test
	void troubleThatComesAndGoesTakesTwoLinesAMinute(CapturedOutput output) {
		for (int attempt = 0; attempt < 150; attempt++) {
			report(null, (attempt % 2 == 0) ? new Failure(Failure.Kind.FAILED, "500") : null);
		}
		assertThat(output.getOut().lines()).hasSize(10);
	}

	@Test
	void aHoldersNameStaysOnOneLine(CapturedOutput output) {
		report("a\nERROR {} %n", null);
		report("a\nERROR {} %n", null);
		assertThat(output.getOut().lines()).singleElement().asString().endsWith("Following a?ERROR {} %n on ns/app");
	}

	private void report(String leader, Failure problem) {
		this.now += 2 * Timings.SECOND;
		this.log.changed(new ElectionStatus(new State.Following(0), ElectionStatus.Access.PERMITTED, leader, null, null,
				false, true, false, OptionalLong.empty(), problem, 0, 0));
	}

}
