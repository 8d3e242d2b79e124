package io.leaderelection.election.kubernetes;

import java.time.Instant;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.rules.ContainerRef;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class ReservedFormTests {

	private static final ContainerRef CONTAINER = new ContainerRef("ns", "pod", "uid", "id", Instant.EPOCH);

	private static final Signature SIGNATURE = new Signature("me", 3, CONTAINER, "http://me", "s", false);

	private final LeaseFormat plain = new LeaseFormat(new ObjectName("ns", "app"), 15);

	private final ReservedForm reserved = new ReservedForm(this.plain, 15);

	private final ObjectNode held = write(this.reserved, Request.Kind.ACQUIRE, null);

	private static ObjectNode write(StoredForm form, Request.Kind kind, LeaseRecord base) {
		return form.encode(new Request(kind, base, SIGNATURE, 0, 0), Instant.EPOCH);
	}

	@Test
	void replicasWithShardsSeeTheTrueRecord() {
		assertThat(this.reserved.decode(this.held)).returns(15, LeaseRecord::durationSeconds)
			.returns(new Signature("me", 3, CONTAINER, "http://me", "s", true), LeaseRecord::holderSignature);
		assertThat(this.reserved.decode(released()).isReleased()).isTrue();
	}

	@Test
	void othersSeeNothingThatFreesTheLeaseSoonerThanThreeDurations() {
		assertThat(this.plain.decode(this.held)).returns(45, LeaseRecord::durationSeconds)
			.returns(new Signature("me", 3, null, "http://me", "s", false), LeaseRecord::holderSignature);
		assertThat(this.plain.decode(released())).returns(45, LeaseRecord::durationSeconds)
			.returns(ReservedForm.NOBODY, LeaseRecord::holder);
	}

	@Test
	void aHolderWithoutShardsIsKnownAsOne() {
		LeaseRecord taken = this.reserved.decode(write(this.plain, Request.Kind.ACQUIRE, this.plain.decode(this.held)));
		assertThat(taken).returns(15, LeaseRecord::durationSeconds).returns(SIGNATURE, LeaseRecord::holderSignature);
	}

	@Test
	void aRehearsalSendsTheRecordAsItIsStored() {
		assertThat(write(this.reserved, Request.Kind.REHEARSE, this.reserved.decode(released()))).isEqualTo(released());
	}

	private ObjectNode released() {
		return write(this.reserved, Request.Kind.RELEASE, this.reserved.decode(this.held));
	}

}
