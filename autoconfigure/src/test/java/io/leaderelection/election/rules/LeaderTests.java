package io.leaderelection.election.rules;

import java.time.Instant;

import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class LeaderTests {

	private static final Failure CONFLICT = new Failure(Failure.Kind.CONFLICT, "409");

	private final Scenario leader = new Scenario().leading();

	@Test
	void renewsWithOneRequestPerPeriod() {
		for (int renewal = 1; renewal <= 30; renewal++) {
			assertThat(this.leader.next()).returns(Kind.RENEW, Request::kind)
				.returns(renewal * 2 * SECOND, Request::sentAt);
			this.leader.accept();
		}
		assertThat(this.leader.events).containsExactly("granted");
	}

	@Test
	void isRevokedAtTheDeadlineWhenReadsSucceedButWritesFail() {
		while (this.leader.term.isValid()) {
			Request request = this.leader.next();
			this.leader.reply(CONFLICT);
			if (this.leader.last().kind() == Kind.READ) {
				this.leader.reply(this.leader.annotated(request.base()));
			}
			this.leader.reply(new Failure(Failure.Kind.FAILED, "500"));
		}
		assertThat(this.leader.events).containsExactly("granted", "LOST at 10", "interrupted for LOSS");
		assertThat(this.leader.status().lost()).isTrue();
	}

	@Test
	void isNoLeaderRightAfterAPause() {
		this.leader.now = 10 * SECOND - 1;
		assertThat(this.leader.term.isValid()).isTrue();
		this.leader.now++;
		assertThat(this.leader.term.isValid()).isFalse();
	}

	@Test
	void carriesOnWhenSomeoneAnnotatesTheLease() {
		LeaseRecord base = this.leader.next().base();
		this.leader.reply(CONFLICT);
		assertThat(this.leader.last().kind()).isEqualTo(Kind.READ);
		this.leader.reply(this.leader.annotated(base));
		this.leader.accept();
		this.leader.now = 11 * SECOND;
		assertThat(this.leader.term.isValid()).isTrue();
	}

	@Test
	void recognisesAWriteWhoseReplyWasLost() {
		this.leader.next();
		Observation landed = this.leader.written();
		assertThat(this.leader.next().sentAt()).isEqualTo(6 * SECOND);
		this.leader.reply(CONFLICT);
		this.leader.reply(landed);
		this.leader.accept();
		this.leader.now = 15 * SECOND;
		assertThat(this.leader.term.isValid()).isTrue();
		assertThat(this.leader.events).containsExactly("granted");
	}

	@Test
	void triesAgainWithinItsDeadlineWhateverRetryAfterSays() {
		this.leader.next();
		this.leader.reply(new Failure(Failure.Kind.FAILED, "429", 60 * SECOND));
		assertThat(this.leader.next()).returns(Kind.RENEW, Request::kind).returns(6 * SECOND, Request::sentAt);
	}

	@Test
	void triesMoreOftenAsItsDeadlineNears() {
		int failures = 0;
		while (this.leader.now < 9 * SECOND) {
			assertThat(this.leader.next().kind()).isEqualTo(Kind.RENEW);
			this.leader.reply(new Failure(Failure.Kind.FAILED, "500"));
			assertThat(this.leader.status().failures()).isEqualTo(++failures);
		}
		this.leader.next();
		this.leader.accept();
		assertThat(this.leader.events).containsExactly("granted");
	}

	@Test
	void namesItsContainerWithOneWriteEvenWithinATickOfTheClock() {
		this.leader.step(new Input.RunsIn(new ContainerRef("ns", "pod", "uid", "id", Instant.EPOCH)));
		assertThat(this.leader.last()).returns(Kind.RENEW, Request::kind).returns(0L, Request::sentAt);
		this.leader.accept();
		assertThat(this.leader.next().sentAt()).isEqualTo(2 * SECOND);
	}

	@Test
	void doesNotSpinOnAConflictThatNeverClears() {
		LeaseRecord base = this.leader.next().base();
		while (this.leader.term.isValid() && this.leader.requests.size() < 1000) {
			int sent = this.leader.requests.size();
			this.leader.reply((this.leader.last().kind() == Kind.READ) ? this.leader.observation(base) : CONFLICT);
			if (this.leader.requests.size() == sent) {
				this.leader.next();
			}
		}
		assertThat(this.leader.requests).hasSizeLessThan(50);
	}

	@Test
	void recreatesADeletedLeaseAtOnce() {
		this.leader.watched(this.leader.observation(null));
		assertThat(this.leader.last()).returns(Kind.RENEW, Request::kind)
			.returns(null, Request::base)
			.returns(0L, Request::sentAt);
	}

	@Test
	void revokesAsSoonAsItSeesAnotherHolder() {
		this.leader.watched(this.leader.heldBy("other", 15));
		assertThat(this.leader.events).containsExactly("granted", "LOST at 0", "interrupted for LOSS");
	}

	@Test
	void renewsWhileItDrainsAndReleasesAfter() {
		this.leader.step(new Input.ShutDown());
		assertThat(this.leader.next().kind()).isEqualTo(Kind.RENEW);
		this.leader.accept();
		assertThat(this.leader.term.isValid()).isTrue();
		this.leader.step(new Input.WorkStopped());
		assertThat(this.leader.last().kind()).isEqualTo(Kind.RELEASE);
		assertThat(this.leader.term.isValid()).isFalse();
		this.leader.accept();
		assertThat(this.leader.status().state()).isEqualTo(new State.Stopped(false));
	}

	@Test
	void stopsInBoundedTimeWithNoApiServer() {
		this.leader.step(new Input.ShutDown(), new Input.WorkStopped());
		this.leader.passTo(5 * SECOND);
		assertThat(this.leader.events).containsExactly("granted", "SHUTDOWN at 0", "interrupted for DRAIN");
		assertThat(this.leader.status().state()).isEqualTo(new State.Stopped(false));
	}

	@Test
	void leadsAgainAfterAStepDownIfNobodyElseDoes() {
		this.leader.stepDown();
		this.leader.step(new Input.WorkStopped());
		Observation released = this.leader.written();
		this.leader.reply(released);
		this.leader.watched(released);
		assertThat(this.leader.next()).returns(Kind.ACQUIRE, Request::kind).returns(6 * SECOND, Request::sentAt);
	}

}
