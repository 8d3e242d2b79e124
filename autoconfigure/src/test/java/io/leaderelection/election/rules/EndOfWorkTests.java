package io.leaderelection.election.rules;

import io.leaderelection.Term;
import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The Lease outlasts the work, or else the work does not outlast the margin.
 */
class EndOfWorkTests {

	private final Scenario leader = new Scenario(AfterLoss.EXIT).leading();

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void theLeaseIsRenewedWhileWorkIsOverdueAndReleasedWhenItStops(boolean shuttingDown) {
		this.leader.step(shuttingDown ? new Input.ShutDown() : new Input.StepDown(this.leader.term, 0, "asked"));
		assertThat(this.leader.term).returns(true, Term::isValid).returns(false, Term::shouldContinue);
		while (this.leader.now < 60 * SECOND) {
			assertThat(this.leader.next().kind()).isEqualTo(Kind.RENEW);
			this.leader.accept();
			assertThat(this.leader.status().workOverdue()).isEqualTo(this.leader.now >= 10 * SECOND)
				.isNotEqualTo(this.leader.term.isValid());
		}
		assertThat(this.leader.events).endsWith("interrupted for DRAIN", "interrupted for OVERDUE");
		this.leader.step(new Input.WorkStopped());
		assertThat(this.leader.last()).returns(Kind.RELEASE, Request::kind).returns(60 * SECOND, Request::sentAt);
		assertThat(this.leader.status().workOverdue()).isFalse();
	}

	@Test
	void aLeaderThatIsCutOffHaltsBeforeTheLeaseExpires() {
		this.leader.passTo(15 * SECOND);
		assertThat(this.leader.events).containsExactly("granted", "LOST at 10", "interrupted for LOSS",
				"halted at 13.75");
	}

	@Test
	void soDoesOneThatWasAlreadyShuttingDown() {
		this.leader.passTo(SECOND);
		this.leader.step(new Input.ShutDown());
		this.leader.passTo(15 * SECOND);
		assertThat(this.leader.events).containsExactly("granted", "SHUTDOWN at 1", "interrupted for DRAIN",
				"interrupted for LOSS", "interrupted for OVERDUE", "halted at 13.75");
	}

	@Test
	void workThatStopsInTimeSparesTheProcess() {
		this.leader.passTo(13 * SECOND);
		this.leader.now = 14 * SECOND;
		this.leader.step(new Input.WorkStopped());
		this.leader.passTo(60 * SECOND);
		assertThat(this.leader.events).endsWith("interrupted for LOSS");
		assertThat(this.leader.status()).returns(new State.Retired(), ElectionStatus::state)
			.returns(true, ElectionStatus::lost)
			.returns(false, ElectionStatus::candidate);
		this.leader.step(new Input.ShutDown());
		assertThat(this.leader.status().lost()).isTrue();
	}

	@Test
	void aDisplacedLeaderGivesItsWorkOneSecond() {
		this.leader.watched(this.leader.heldBy("other", 15));
		this.leader.passTo(15 * SECOND);
		assertThat(this.leader.events).contains("halted at 1.0");
	}

	@Test
	void soDoesOneThatWakesFromAPause() {
		this.leader.now = 25 * SECOND;
		this.leader.passTo(30 * SECOND);
		assertThat(this.leader.events).endsWith("LOST at 25", "interrupted for LOSS", "halted at 26.0");
	}

	@ParameterizedTest
	@CsvSource({ "RETIRE, true", "REJOIN, false" })
	void theOtherModesNeverHaltAndFailLivenessWhileWorkIsOverdue(AfterLoss mode, boolean staysLost) {
		Scenario other = new Scenario(mode).leading();
		other.passTo(19 * SECOND);
		assertThat(other.status()).returns(false, ElectionStatus::workOverdue).returns(staysLost, ElectionStatus::lost);
		other.passTo(60 * SECOND);
		assertThat(other.events).endsWith("interrupted for LOSS", "interrupted for OVERDUE");
		assertThat(other.status()).returns(true, ElectionStatus::workOverdue).returns(true, ElectionStatus::candidate);
		other.step(new Input.WorkStopped());
		assertThat(other.status()).returns(false, ElectionStatus::workOverdue).returns(staysLost, ElectionStatus::lost);
	}

	@Test
	void aLateStepDownDoesNotEndTheNextTerm() {
		this.leader.step(new Input.StepDown(new LeaseTerm(1, 0, () -> 0), 0, "asked"));
		assertThat(this.leader.term.shouldContinue()).isTrue();
	}

}
