package io.leaderelection.queue.driver;

import java.util.OptionalLong;

import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class WriteGateTests {

	private static final long MILLI = Timings.SECOND / 1000;

	private static final Timings TIMINGS = new Timings(15_000 * MILLI, 10_000 * MILLI, 2000 * MILLI, 20_000 * MILLI);

	@ParameterizedTest
	@CsvSource(textBlock = """
			# between the last two renewals, since the last, stopping, open
			2000,     0, false, true
			2000,  1500, false, false
			2000,  1500, true,  true
			2000,  3500, true,  false
			4500,     0, false, false
			4500,     0, true,  false
			4500, 10000, false, true
			""")
	void opensOnlyWhereAFailedRenewalCannotEndATerm(long interval, long age, boolean stopping, boolean open) {
		WriteGate gate = WriteGate.BEFORE_START.after(renewedAt(0), TIMINGS)
			.after(renewedAt(interval), TIMINGS)
			.after(renewedAt(interval), TIMINGS);
		assertThat(gate.isOpen((interval + age) * MILLI, TIMINGS, stopping)).isEqualTo(open);
	}

	private static ElectionStatus renewedAt(long millis) {
		return new ElectionStatus(new State.Stopped(false), ElectionStatus.Access.PERMITTED, "leader", null, null,
				false, true, false, OptionalLong.of(millis * MILLI), null, 0, 0);
	}

}
