package io.leaderelection.election.rules;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Answers and watch events that arrive late, or overtake each other.
 */
class LateNewsTests {

	private final Scenario replica = new Scenario(AfterLoss.EXIT);

	@Test
	void aRenewalThatIsAnsweredAfterTheDeadlineSavesNothing() {
		this.replica.leading().next();
		this.replica.now = 10 * SECOND;
		this.replica.accept();
		assertThat(this.replica.events).contains("LOST at 10");
	}

	@Test
	void norDoesOneWhoseTermAnotherThreadHasSeenExpire() {
		this.replica.leading().next();
		this.replica.term.end();
		this.replica.accept();
		assertThat(this.replica.events).contains("LOST at 2");
	}

	@Test
	void aPauseUntilTheHaltItselfStillLeavesAMoment() {
		this.replica.leading().now = 13_750_000_000L;
		this.replica.passTo(15 * SECOND);
		assertThat(this.replica.events).endsWith("halted at 14.75");
	}

	@Test
	void anAnswerThatWasGivenUpOnIsIgnored() {
		this.replica.reply(this.replica.observation(null));
		Request acquire = this.replica.last();
		Observation written = this.replica.written();
		this.replica.passTo(6 * SECOND);
		this.replica.step(new Input.Replied(acquire, written));
		assertThat(this.replica.events).isEmpty();
	}

	@Test
	void theFailureOfAFirstTryDoesNotDisturbTheSecond() {
		Request first = this.replica.leading().next();
		this.replica.next();
		this.replica.step(new Input.Replied(first, new Failure(Failure.Kind.CONFLICT, "409")));
		assertThat(this.replica.next().kind()).isEqualTo(Kind.RENEW);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aWriteThatAnotherHolderOvertookGrantsNothingEvenIfADeletionHidesIt(boolean deleted) {
		this.replica.following(15).watched(this.replica.heldBy("", 1));
		Observation written = this.replica.written();
		this.replica.watched(this.replica.heldBy("other", 15));
		if (deleted) {
			this.replica.watched(this.replica.observation(null));
		}
		this.replica.reply(written);
		assertThat(this.replica.events).isEmpty();
	}

	@Test
	void oneThatOnlyAnAnnotationOvertookGrantsItsTerm() {
		this.replica.following(15).watched(this.replica.heldBy("", 1));
		Observation written = this.replica.written();
		this.replica.watched(this.replica.annotated(written.lease()));
		this.replica.reply(written);
		assertThat(this.replica.events).containsExactly("granted");
	}

	@Test
	void aFollowerStopsWithoutWaitingForTheAnswerToARead() {
		assertThat(this.replica.following(15).next().kind()).isEqualTo(Kind.READ);
		this.replica.step(new Input.ShutDown());
		assertThat(this.replica.status().state()).isEqualTo(new State.Stopped(false));
	}

	@Test
	void anOlderReleaseFreesNothingWhetherAWatchOrAnEarlierQuestionBringsIt() {
		Request poll = this.replica.following(15).next();
		Observation released = this.replica.heldBy("", 1);
		this.replica.watched(this.replica.heldBy("other", 15));
		this.replica.watched(released);
		this.replica.step(new Input.Replied(poll, released));
		assertThat(this.replica.status().leader()).isEqualTo("other");
		assertThat(this.replica.last()).isEqualTo(poll);
	}

	@Test
	void aWatchThatWasReplacedOrHasEndedIsIgnored() {
		this.replica.following(15).step(new Input.Watched(this.replica.watchId - 1, this.replica.heldBy("", 1)));
		Failure refusal = new Failure(Failure.Kind.REFUSED, "403");
		this.replica.watched(refusal);
		this.replica.watched(this.replica.heldBy("", 1));
		assertThat(this.replica.status()).returns("other", ElectionStatus::leader)
			.returns(refusal, ElectionStatus::problem);
	}

	@Test
	void aClaimThatGaveNoTermIsReleasedAtShutdown() {
		this.replica.reply(this.replica.observation(null));
		Observation landed = this.replica.written();
		this.replica.reply(new Failure(Failure.Kind.FAILED, "504"));
		this.replica.next();
		this.replica.step(new Input.Replied(this.replica.last(), landed), new Input.ShutDown());
		assertThat(this.replica.last().kind()).isEqualTo(Kind.RELEASE);
	}

	@Test
	void aReleaseDoesNotWaitOutAFailedRenewalsPause() {
		this.replica.leading().next();
		this.replica.reply(new Failure(Failure.Kind.FAILED, "429", 60 * SECOND));
		this.replica.step(new Input.ShutDown(), new Input.WorkStopped());
		assertThat(this.replica.last()).returns(Kind.RELEASE, Request::kind).returns(2 * SECOND, Request::sentAt);
	}

}
