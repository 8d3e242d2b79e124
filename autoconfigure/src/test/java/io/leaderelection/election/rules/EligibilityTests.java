package io.leaderelection.election.rules;

import java.time.Instant;
import java.util.List;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.ElectionSettings.Option;
import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class EligibilityTests {

	private static final ContainerRef CONTAINER = new ContainerRef("ns", "pod", "uid", "id", Instant.EPOCH);

	private static Scenario facingAFreeLease(Option option) {
		Scenario replica = new Scenario(AfterLoss.EXIT, option);
		replica.reply(replica.observation(null));
		replica.reply(replica.observation(null));
		replica.passTo(SECOND);
		assertThat(replica.requests).extracting(Request::kind).containsExactly(Kind.READ, Kind.REHEARSE);
		return replica;
	}

	@Test
	void aReplicaThatNeedsALabelTestsItsRightsButWaitsToBeTold() {
		Scenario replica = facingAFreeLease(Option.NEEDS_LABEL);
		assertThat(replica.status().candidate()).isFalse();
		replica.step(new Input.Stand());
		assertThat(replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(SECOND, Request::sentAt);
	}

	@Test
	void aWriteThatLandsAfterAWithdrawalIsReleasedAndGrantsNothing() {
		Scenario replica = new Scenario();
		replica.reply(replica.observation(null));
		replica.step(new Input.Withdraw("asked"));
		replica.accept();
		assertThat(replica.last().kind()).isEqualTo(Kind.RELEASE);
		replica.accept();
		assertThat(replica.events).isEmpty();
		replica.step(new Input.Stand());
		assertThat(replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(0L, Request::sentAt);
	}

	@Test
	void theFirstWriteNamesTheContainer() {
		Scenario replica = facingAFreeLease(Option.NAMES_CONTAINER);
		replica.step(new Input.RunsIn(CONTAINER));
		assertThat(replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(SECOND, Request::sentAt);
		assertThat(replica.last().signature().container()).isEqualTo(CONTAINER);
	}

	@Test
	void aContainerThatIsLearntLateCostsOneRetryPeriodAndIsWrittenAtOnce() {
		Scenario replica = facingAFreeLease(Option.NAMES_CONTAINER);
		assertThat(replica.next()).returns(Kind.ACQUIRE, Request::kind).returns(2 * SECOND, Request::sentAt);
		replica.accept();
		replica.step(new Input.RunsIn(CONTAINER));
		assertThat(replica.last()).returns(Kind.RENEW, Request::kind).returns(2 * SECOND, Request::sentAt);
	}

	@Test
	void aProvenDeathFreesTheLeaseAtOnce() {
		Scenario replica = new Scenario().following(15);
		replica.watched(replica.observation(LeaseRecords.of("other", 15,
				new Signature("other", 1, CONTAINER, "http://other", null, false), 200, 200, 200)));
		assertThat(replica.status().leaderAddress()).isEqualTo("http://other");
		replica.step(new Input.ContainersExited(
				List.of(new ContainerExit("uid", "id", "Error", 1, Instant.EPOCH, Instant.EPOCH))));
		assertThat(replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(0L, Request::sentAt);
		assertThat(replica.status().leaderAddress()).isNull();
	}

	// A second lock is let go whenever the replica is no candidate.
	@ParameterizedTest
	@CsvSource({ "0, false, 6", "20, false, 20", "0, true, 0", "20, true, 20" })
	void aStepDownLastsForTheHeadStartOrUntilASuccessorAndThenForItsBackOff(long backOff, boolean succeeded,
			long waited) {
		Scenario replica = new Scenario().leading();
		assertThat(replica.status().leader()).isEqualTo("me");
		replica.step(new Input.StepDown(replica.term, backOff * SECOND, "asked"), new Input.WorkStopped());
		assertThat(replica.status().candidate()).isTrue();
		replica.accept();
		if (succeeded) {
			replica.watched(replica.heldBy("other", 15));
		}
		for (long time = 0; time <= waited; time++) {
			replica.passTo(time * SECOND);
			replica.step();
			assertThat(replica.status().candidate()).as("at %d s", time).isEqualTo(time == waited);
		}
	}

	@Test
	void aReplicaThatNeverStandsIsNoCandidate() {
		Scenario replica = new Scenario(Option.NEVER_STANDS);
		replica.reply(replica.observation(null));
		assertThat(replica.next().kind()).isEqualTo(Kind.READ);
		assertThat(replica.status().candidate()).isFalse();
	}

	@Test
	void aPermitIsNeededToStandAndToGoOn() {
		Scenario replica = facingAFreeLease(Option.NEEDS_PERMIT);
		replica.step(new Input.Permitted(10 * SECOND));
		assertThat(replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(SECOND, Request::sentAt);
		replica.accept();
		replica.step(new Input.PermitWithdrawn());
		replica.passTo(2 * SECOND);
		assertThat(replica.events).containsExactly("granted", "LOST at 1", "interrupted for LOSS", "halted at 2.0");
	}

	@Test
	void aPermitRunsOutByItself() {
		Scenario replica = facingAFreeLease(Option.NEEDS_PERMIT);
		replica.step(new Input.Permitted(2 * SECOND));
		replica.accept();
		replica.passTo(2 * SECOND);
		assertThat(replica.events).containsExactly("granted", "LOST at 2", "interrupted for LOSS");
	}

	@Test
	void aWriteThatOutlastsItsPermitGrantsNothing() {
		Scenario replica = facingAFreeLease(Option.NEEDS_PERMIT);
		replica.step(new Input.Permitted(2 * SECOND));
		replica.passTo(2 * SECOND);
		replica.accept();
		assertThat(replica.events).isEmpty();
	}

}
