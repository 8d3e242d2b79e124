package io.leaderelection.election.kubernetes;

import java.time.Instant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.rules.ContainerRef;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class LeaseFormatTests {

	/** Format 1. Later releases must go on reading this text. */
	private static final String STORED = """
			{"apiVersion": "coordination.k8s.io/v1", "kind": "Lease",
			 "metadata": {"name": "app", "uid": "u1", "resourceVersion": "7", "labels": {"team": "a"}, "ownerReferences": [{"name": "owner"}],
			  "annotations": {"note": "kept", "leaderelection.io/holder":
			   "{\\"identity\\":\\"me\\",\\"serial\\":3,\\"container\\":{\\"namespace\\":\\"ns\\",\\"pod\\":\\"p\\",\\"podUid\\":\\"u2\\",\\"id\\":\\"c://1\\",\\"aliveAt\\":5000}}"}},
			 "spec": {"holderIdentity": "me", "leaseDurationSeconds": 15, "leaseTransitions": 4, "future": true,
			  "acquireTime": "1970-01-01T00:00:09.000000Z", "renewTime": "1970-01-01T00:00:09.000000Z"}}""";

	private static final Signature SIGNATURE = new Signature("me", 3,
			new ContainerRef("ns", "p", "u2", "c://1", Instant.ofEpochSecond(5)));

	private final LeaseFormat format = new LeaseFormat(new ObjectName("ns", "app"), 15);

	private final ObjectMapper json = new ObjectMapper();

	@Test
	void readsTheStoredFormat() throws Exception {
		assertThat(this.format.decode(this.json.readTree(STORED))).returns("me", LeaseRecord::holder)
			.returns(15, LeaseRecord::durationSeconds)
			.returns(SIGNATURE, LeaseRecord::signature);
	}

	@Test
	void aTakeoverWritesTheStoredFormatAndKeepsWhatOthersWrote() throws Exception {
		ObjectNode before = (ObjectNode) this.json.readTree(STORED);
		before.withObjectProperty("spec")
			.put("holderIdentity", "other")
			.put("leaseTransitions", 3)
			.put("leaseDurationSeconds", 60)
			.remove("acquireTime");
		before.withObject("/metadata/annotations").remove(LeaseFormat.SIGNATURE);
		assertThat(encode(Request.Kind.ACQUIRE, before, Instant.ofEpochSecond(9)))
			.isEqualTo(this.json.readTree(STORED));
	}

	@Test
	void aReleaseLooksLikeClientGos() throws Exception {
		JsonNode released = encode(Request.Kind.RELEASE, this.json.readTree(STORED),
				Instant.ofEpochSecond(10, 123_456_789));
		assertThat(this.format.decode(released)).returns("", LeaseRecord::holder)
			.returns(1, LeaseRecord::durationSeconds)
			.returns(null, LeaseRecord::signature);
		assertThat(released.at("/spec/renewTime").asText()).isEqualTo("1970-01-01T00:00:10.123456Z");
	}

	@Test
	void aTableIsStoredAsAReleasedLease() throws Exception {
		JsonNode base = this.json.readTree(STORED);
		assertThat(encode(Request.Kind.ANNOTATE, base, Instant.EPOCH))
			.isEqualTo(encode(Request.Kind.RELEASE, base, Instant.EPOCH));
	}

	@Test
	void aRenewalChangesTheFingerprintOnAStuckClockAndALabelDoesNot() throws Exception {
		Object original = this.format.decode(this.json.readTree(STORED)).fingerprint();
		assertThat(this.format.decode(this.json.readTree(STORED.replace("team", "squad"))).fingerprint())
			.isEqualTo(original);
		assertThat(this.format.decode(this.json.readTree(STORED.replace(":3,", ":4,"))).fingerprint())
			.isNotEqualTo(original);
	}

	@Test
	void twoReleasesDifferOnAStuckClock() throws Exception {
		JsonNode first = heldAndReleased(this.json.readTree(STORED));
		JsonNode second = heldAndReleased(first);
		assertThat(this.format.decode(second).fingerprint()).isNotEqualTo(this.format.decode(first).fingerprint());
	}

	private JsonNode heldAndReleased(JsonNode lease) {
		return encode(Request.Kind.RELEASE, encode(Request.Kind.ACQUIRE, lease, Instant.EPOCH), Instant.EPOCH);
	}

	private JsonNode encode(Request.Kind kind, JsonNode base, Instant now) {
		return this.format.encode(new Request(kind, this.format.decode(base), SIGNATURE, 0, 0), now);
	}

}
