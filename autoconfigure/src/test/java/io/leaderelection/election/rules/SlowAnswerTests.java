package io.leaderelection.election.rules;

import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class SlowAnswerTests {

	private final Scenario leader = new Scenario().leading();

	@Test
	void theFirstTryStillCountsAfterASecondHasBegun() {
		Request first = this.leader.next();
		Observation landed = this.leader.written();
		assertThat(first.deadline()).isEqualTo(10 * SECOND);
		assertThat(this.leader.next()).returns(Kind.RENEW, Request::kind).returns(6 * SECOND, Request::sentAt);
		assertThat(this.leader.status().problem().message()).isEqualTo("server did not answer in time");
		this.leader.passTo(13 * SECOND / 2);
		this.leader.step(new Input.Replied(first, landed));
		assertThat(this.leader.last()).as("the next, which does not wait for the second try")
			.returns(13 * SECOND / 2, Request::sentAt)
			.returns(landed.lease(), Request::base);
		assertThat(this.leader.renewals).containsExactly(new Effect.Renewed(9 * SECOND / 2, true));
		assertThat(this.leader.status().problem()).isNull();
		assertValidUntil(12 * SECOND);
	}

	@Test
	void aDeadConnectionCountsAsOneFailure() {
		this.leader.next();
		this.leader.next();
		this.leader.accept();
		assertThat(this.leader.renewals).extracting(Effect.Renewed::success).containsExactly(true, false);
		assertValidUntil(16 * SECOND);
	}

	@Test
	void aRenewalThatTheWatchShowsCountsWithoutItsReply() {
		this.leader.next();
		this.leader.watched(this.leader.written());
		assertValidUntil(12 * SECOND);
	}

	@Test
	void butNotIfItsDurationWasShortened() {
		Signature signature = this.leader.next().signature();
		this.leader.watched(this.leader.observation(LeaseRecords.of("me", 5, signature, 200, 200, 200)));
		assertValidUntil(10 * SECOND);
	}

	private void assertValidUntil(long time) {
		this.leader.passTo(time - 1);
		assertThat(this.leader.term.isValid()).isTrue();
		this.leader.now = time;
		assertThat(this.leader.term.isValid()).isFalse();
	}

}
