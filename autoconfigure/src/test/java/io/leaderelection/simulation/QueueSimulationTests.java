package io.leaderelection.simulation;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(NoLogs.class)
class QueueSimulationTests {

	@Test
	void noKeyRunsTwiceAtOnceAndNoChangeIsLost() {
		Tally tally = Seeds.run(QueueSimulationTests::check, 60, 300);
		assertThat(tally.sum("deletions")).isGreaterThan(5 * Math.max(1, tally.sum("deletions excused")));
	}

	private static Tally check(long seed) {
		QueueSimulation simulation = new QueueSimulation(seed, null);
		String violation = simulation.play();
		if (violation != null) {
			StringBuilder history = new StringBuilder();
			new QueueSimulation(seed, history).play();
			throw new AssertionError("Seed " + seed + ": " + violation + "\n" + history);
		}
		return simulation.tally();
	}

}
