package io.leaderelection.election.rules;

import io.leaderelection.election.rules.ElectionStatus.Access;
import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

class FollowerTests {

	private final Scenario replica = new Scenario();

	@Test
	void makesNoRequestWhileRenewalsArrive() {
		this.replica.following(15);
		for (long time = 2; time < 600; time += 2) {
			this.replica.passTo(time * SECOND);
			this.replica.watched(this.replica.heldBy("other", 15));
		}
		assertThat(this.replica.requests).extracting(Request::kind).containsExactly(Kind.READ, Kind.REHEARSE);
	}

	@ParameterizedTest
	@CsvSource({ "5, 5", "60, 60", "0, 15" })
	void waitsTheRecordsOwnDurationHoweverOftenItIsAnnotated(int recorded, long waited) {
		this.replica.following(recorded);
		assertThat(pollUntilAcquire(this.replica.last().base())).isEqualTo(waited * SECOND);
	}

	@Test
	void waitsOutADeletionFromWhenItSawIt() {
		this.replica.following(15).passTo(SECOND);
		this.replica.watched(this.replica.observation(null));
		assertThat(pollUntilAcquire(null)).isEqualTo(16 * SECOND);
	}

	@Test
	void waitsOutTheDurationOfAClearedHolderThatItNeverSaw() {
		Observation cleared = this.replica.following(15).heldBy("", 30);
		this.replica.watched(cleared);
		assertThat(pollUntilAcquire(cleared.lease())).isEqualTo(30 * SECOND);
	}

	private long pollUntilAcquire(LeaseRecord lease) {
		while (this.replica.next().kind() == Kind.READ) {
			this.replica.reply((lease != null) ? this.replica.annotated(lease) : this.replica.observation(null));
		}
		return this.replica.now;
	}

	@Test
	void takesAReleasedLeaseAtOnceButLeadsOnlyAfterItsWrite() {
		this.replica.following(15).watched(this.replica.heldBy("", 1));
		assertThat(this.replica.last()).returns(Kind.ACQUIRE, Request::kind).returns(0L, Request::sentAt);
		Observation written = this.replica.written();
		this.replica.watched(written);
		assertThat(this.replica.events).isEmpty();
		this.replica.reply(written);
		assertThat(this.replica.term.fencingToken()).isEqualTo(written.version());
	}

	@Test
	void pollsAndReopensWhenTheWatchFallsSilent() {
		this.replica.following(15).watched(this.replica.heldBy("other", 15));
		assertThat(this.replica.next()).returns(Kind.READ, Request::kind).returns(15 * SECOND / 2, Request::sentAt);
		this.replica.reply(this.replica.heldBy("other", 15));
		assertThat(this.replica.watchId).isEqualTo(2);
		assertThat(this.replica.next().sentAt()).isEqualTo(10 * SECOND);
	}

	@Test
	void pollsAndReopensWhenTheWatchGets410() {
		this.replica.following(15).watched(this.replica.heldBy("other", 15));
		this.replica.watched(new Failure(Failure.Kind.FAILED, "410"));
		assertThat(this.replica.next()).returns(Kind.READ, Request::kind).returns(2 * SECOND, Request::sentAt);
		this.replica.reply(this.replica.heldBy("other", 15));
		assertThat(this.replica.watchId).isEqualTo(2);
	}

	@Test
	void backsOffForRetryAfter() {
		this.replica.reply(new Failure(Failure.Kind.FAILED, "429", 9 * SECOND));
		assertThat(this.replica.next().sentAt()).isEqualTo(9 * SECOND);
	}

	@Test
	void outlastsMinutesWithNoApiServerAndThenLeads() {
		this.replica.following(15).passTo(600 * SECOND);
		assertThat(this.replica.status()).returns(false, ElectionStatus::lost)
			.returns(Access.PERMITTED, ElectionStatus::access)
			.returns(null, ElectionStatus::leader);
		this.replica.next();
		this.replica.reply(this.replica.annotated(this.replica.last().base()));
		this.replica.accept();
		assertThat(this.replica.events).containsExactly("granted");
	}

	@Test
	void isNotRevokedWhenItShutsDown() {
		this.replica.following(15).step(new Input.ShutDown());
		assertThat(this.replica.status().state()).isEqualTo(new State.Stopped(false));
		assertThat(this.replica.events).isEmpty();
	}

	@Test
	void givesBackALeaseThatItWonWhileShuttingDown() {
		this.replica.reply(this.replica.observation(null));
		this.replica.step(new Input.ShutDown());
		this.replica.accept();
		assertThat(this.replica.last().kind()).isEqualTo(Kind.RELEASE);
		assertThat(this.replica.events).isEmpty();
	}

	@Test
	void findsOutThatItMayReadButNotWrite() {
		this.replica.reply(this.replica.heldBy("other", 15));
		assertThat(this.replica.status().access()).isEqualTo(Access.PENDING);
		this.replica.reply(new Failure(Failure.Kind.REFUSED, "cannot update"));
		this.replica.next();
		this.replica.reply(this.replica.heldBy("other", 15));
		assertThat(this.replica.status().access()).isEqualTo(Access.REFUSED);
		assertThat(this.replica.status().problem().message()).isEqualTo("cannot update");
	}

	@Test
	void forgetsAFailedWriteOnceAPollShowsANewLeader() {
		this.replica.following(15).watched(this.replica.heldBy("", 1));
		this.replica.reply(new Failure(Failure.Kind.FAILED, "500"));
		this.replica.next();
		this.replica.reply(this.replica.heldBy("other", 15));
		assertThat(this.replica.status().problem()).isNull();
	}

	@Test
	void saysWhyItStillWaitsAfterALongLeaseIsDeleted() {
		this.replica.following(3600).watched(this.replica.observation(null));
		while (this.replica.now <= 15 * SECOND) {
			this.replica.next();
			this.replica.reply(this.replica.observation(null));
		}
		assertThat(this.replica.status().problem().message()).contains("wait 3600 s", "restart this replica");
	}

}
