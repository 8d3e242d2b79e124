package io.leaderelection.election.rules;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class LeaseTermTests {

	private Runnable whileReadingTheClock = () -> {
	};

	private long now;

	private final LeaseTerm term = new LeaseTerm(1, 10, () -> {
		this.whileReadingTheClock.run();
		return this.now;
	});

	@Test
	void anExpiryThatWasSeenIsFinal() {
		this.now = 10;
		assertThat(this.term.isValid()).isFalse();
		assertThat(this.term.extend(20)).isFalse();
		assertThat(this.term.isValid()).isFalse();
	}

	@ParameterizedTest
	@CsvSource({ "20, true", "11, false" })
	void anExtensionThatWinsTheRaceWithAReaderIsWhatCounts(long extendedTo, boolean valid) {
		this.now = 12;
		this.whileReadingTheClock = () -> {
			this.whileReadingTheClock = () -> {
			};
			this.term.extend(extendedTo);
		};
		assertThat(this.term.isValid()).isEqualTo(valid);
		assertThat(this.term.extend(30)).isEqualTo(valid);
	}

	@Test
	void aPartEndsWithItsTermOrAlone() {
		LeaseTerm part = this.term.part(2);
		this.term.part(3).end();
		this.now = 9;
		assertThat(part.isValid()).isTrue();
		this.now = 10;
		assertThat(part.isValid()).isFalse();
	}

	@ParameterizedTest
	@CsvSource({ "10, 10, 2", "15, 10, 10", "15, 10, 0" })
	void timingsWithNoMarginAreRefused(long lease, long deadline, long retry) {
		assertThatIllegalArgumentException().isThrownBy(
				() -> new Timings(lease * Timings.SECOND, deadline * Timings.SECOND, retry * Timings.SECOND, 1));
	}

}
