package io.leaderelection.election.rules;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.Request.Kind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.rules.Timings.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Records that look free while their last holder may still lead.
 */
class DistrustTests {

	private final Scenario replica = new Scenario(AfterLoss.REJOIN);

	@ParameterizedTest
	@CsvSource({ "15, true, 15", "60, false, 60", "0, true, 15", "0, false, 0", "1, false, 0" })
	void aNewReplicaWaitsForAHolderThatWasOnlyCleared(int duration, boolean signed, long waited) {
		LeaseRecord cleared = LeaseRecords.of("", duration, signed ? new Signature("other", 1, null) : null, 50, 50,
				50);
		assertThat(acquiresAt(new Observation(50, cleared))).isEqualTo(waited * SECOND);
	}

	@ParameterizedTest
	@ValueSource(strings = { "etcd", "etcd with a revision bump", "a copy" })
	void itsOwnRecordFromBeforeAnotherHolderIsWaitedOut(String restoredBy) {
		this.replica.reply(this.replica.observation(null));
		Observation own = this.replica.written();
		this.replica.reply(own);
		this.replica.watched(this.replica.heldBy("other", 15));
		this.replica.step(new Input.WorkStopped());
		long restoredAt = this.replica.next().sentAt();
		Observation restored = switch (restoredBy) {
			case "etcd" -> own;
			case "a copy" -> this.replica.annotated(own.lease());
			default -> this.replica.observation(own.lease());
		};
		assertThat(acquiresAt(restored)).isEqualTo(restoredAt + 15 * SECOND);
	}

	@Test
	void aRestoredReleaseIsWaitedOutForTheLastHoldersDurationAndThenTaken() {
		Observation released = this.replica.heldBy("", 1);
		long restoredAt = this.replica.following(60).next().sentAt();
		assertThat(acquiresAt(released)).isEqualTo(restoredAt + 60 * SECOND);
		this.replica.reply(new Observation(released.version() + 1, this.replica.written().lease()));
		assertThat(this.replica.events).containsExactly("granted");
	}

	@Test
	void aSecondRestoreDoesNotShortenTheWait() {
		Observation older = this.replica.heldBy("quick", 6);
		Observation old = this.replica.heldBy("quick", 6);
		long restoredAt = this.replica.following(60).next().sentAt();
		this.replica.reply(old);
		this.replica.next();
		assertThat(acquiresAt(older)).isEqualTo(restoredAt + 60 * SECOND);
	}

	@Test
	void aReplicaCanLeadAfterARestoreToAMissingLeaseHasLoweredEveryVersion() {
		this.replica.following(15).next();
		acquiresAt(new Observation(3, null));
		this.replica.reply(new Observation(4, LeaseRecords.of("me", 15, this.replica.last().signature(), 4, 4, 4)));
		assertThat(this.replica.events).containsExactly("granted");
	}

	@ParameterizedTest
	@CsvSource({ "other, true, true", "other, false, false", "former, true, false" })
	void onlyTheHoldersOwnSignatureSaysThatItHasShards(String signer, boolean sharded, boolean believed) {
		Signature signature = new Signature(signer, 1, null, null, null, sharded);
		this.replica.reply(new Observation(50, LeaseRecords.of("other", 15, signature, 50, 50, 50)));
		assertThat(this.replica.status().leaderHasShards()).isEqualTo(believed);
	}

	@Test
	void aRestoredRecordIsNotReleasedOnShutdown() {
		this.replica.reply(this.replica.observation(null));
		Observation own = this.replica.written();
		this.replica.reply(own);
		this.replica.watched(this.replica.heldBy("other", 15));
		this.replica.step(new Input.WorkStopped());
		this.replica.watched(this.replica.annotated(own.lease()));
		this.replica.step(new Input.ShutDown());
		assertThat(this.replica.requests).extracting(Request::kind).doesNotContain(Kind.RELEASE);
	}

	private long acquiresAt(Observation always) {
		this.replica.reply(always);
		while (this.replica.last().kind() != Kind.ACQUIRE) {
			this.replica.reply(always);
			if (this.replica.next().kind() != Kind.ACQUIRE) {
				this.replica.reply(always);
			}
		}
		return this.replica.last().sentAt();
	}

}
