package io.leaderelection.election.rules;

import java.util.List;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class AvailabilityTests {

	private static final Timings USUAL = new Timings(15 * SECOND, 10 * SECOND, 2 * SECOND, 10 * SECOND);

	private static final Timings LONG = new Timings(150 * SECOND, 120 * SECOND, 2 * SECOND, 10 * SECOND);

	@Test
	void aLongLeaseLengthensNoOtherWait() {
		assertThat(LONG).returns(USUAL.requestTimeout(), Timings::requestTimeout)
			.returns(USUAL.watchSilence(), Timings::watchSilence)
			.returns(USUAL.headStart(), Timings::headStart)
			.returns(USUAL.lastMoment(), Timings::lastMoment);
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void itsHolderKeepsTryingThroughAnOutageHoweverTheRequestsFail(boolean hang) {
		Scenario replica = new Scenario(LONG, AfterLoss.RECOVER).leading();
		while (replica.now < 100 * SECOND) {
			long before = replica.now;
			Request renewal = replica.next();
			assertThat(renewal.sentAt() - before).isLessThanOrEqualTo(hang ? 4 * SECOND : 5 * SECOND);
			assertThat(renewal.deadline() - renewal.sentAt()).isLessThanOrEqualTo(10 * SECOND);
			if (!hang) {
				replica.reply(new Failure(Failure.Kind.FAILED, "429", 60 * SECOND));
			}
		}
		replica.next();
		replica.accept();
		assertThat(replica.events).containsExactly("granted");
		assertThat(replica.status().problem()).isNull();
	}

	@Test
	void recoverStandsAgainOnceItsWorkHasStopped() {
		Scenario replica = new Scenario(AfterLoss.RECOVER).leading();
		replica.passTo(11 * SECOND);
		assertThat(replica.status().lost()).isFalse();
		replica.step(new Input.WorkStopped());
		replica.passTo(20 * SECOND);
		assertThat(replica.status().state()).isInstanceOf(State.Following.class);
		assertThat(replica.events).containsExactly("granted", "LOST at 10", "interrupted for LOSS");
	}

	@Test
	void andHaltsIfItHasNot() {
		Scenario replica = new Scenario(AfterLoss.RECOVER).leading();
		replica.passTo(15 * SECOND);
		assertThat(replica.events).endsWith("halted at 13.75");
	}

	@Test
	void aReplicaThatIsUnreadyOrUnableStandsLaterButStillStands() {
		for (Input unfit : List.of(new Input.Readiness(false), new Input.Ability(false))) {
			Scenario replica = new Scenario().following(15);
			replica.step(unfit);
			replica.watched(replica.heldBy("", 1));
			assertThat(replica.next()).returns(Kind.ACQUIRE, Request::kind).returns(2 * SECOND, Request::sentAt);
		}
	}

	@Test
	void andAtOnceWhenItTurnsReady() {
		Scenario replica = new Scenario().following(15);
		replica.step(new Input.Readiness(false));
		replica.watched(replica.heldBy("", 1));
		replica.step(new Input.Readiness(true));
		assertThat(replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(0L, Request::sentAt);
	}

}
