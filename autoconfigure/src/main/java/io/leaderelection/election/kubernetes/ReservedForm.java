package io.leaderelection.election.kubernetes;

import java.time.Instant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import org.jspecify.annotations.Nullable;

/**
 * The election's Lease as replicas with shards write it. Every later release must read
 * this.
 * <p>
 * A leader without shards runs work that owners run too. In a rolling update, such a
 * replica would take over from a leader with shards while the other owners carry on, and
 * 0.1.0 cannot be told not to. So the record shows it a longer duration, no container and
 * no release, and the true ones are under a key that it does not know. It then leads only
 * when no replica with shards has written for so long that their terms are over.
 */
final class ReservedForm implements StoredForm {

	static final String NOBODY = "reserved-for-replicas-with-shards";

	/**
	 * The record shows this many lease durations: one for a replica with shards to take
	 * over, one for the shards' terms to end if none does, and one to spare.
	 */
	private static final int DURATIONS = 3;

	private final LeaseFormat plain;

	private final int durationSeconds;

	ReservedForm(LeaseFormat plain, int durationSeconds) {
		this.plain = plain;
		this.durationSeconds = durationSeconds;
	}

	@Override
	public LeaseRecord decode(JsonNode lease) {
		LeaseRecord shown = this.plain.decode(lease);
		if (shown.holder().equals(NOBODY)) {
			return as(shown, "", LeaseRecord.RELEASED_DURATION_SECONDS, null);
		}
		Signature signature = shown.holderSignature();
		JsonNode hidden = LeaseFormat.signatureIn(lease).path("shards");
		if (signature == null || hidden.path("leaseSeconds").asInt() <= 0) {
			return shown;
		}
		return as(shown, shown.holder(), hidden.path("leaseSeconds").asInt(),
				signature.withShards(LeaseFormat.containerIn(hidden)));
	}

	private static LeaseRecord as(LeaseRecord shown, String holder, int seconds, @Nullable Signature signature) {
		return new LeaseRecord(holder, seconds, signature, shown.notes(), shown.orders(), shown.annex(),
				shown.version(), shown.fingerprint(), shown.source());
	}

	@Override
	public ObjectNode encode(Request request, Instant now) {
		ObjectNode lease = this.plain.encode(request, now);
		if (request.kind() == Request.Kind.REHEARSE) {
			return lease;
		}
		ObjectNode spec = lease.withObjectProperty("spec")
			.put("leaseDurationSeconds", (int) Math.min((long) DURATIONS * this.durationSeconds, Integer.MAX_VALUE));
		if (request.kind() == Request.Kind.RELEASE) {
			spec.put("holderIdentity", NOBODY);
			return lease;
		}
		ObjectNode signature = (ObjectNode) LeaseFormat.signatureIn(lease);
		ObjectNode hidden = signature.putObject("shards").put("leaseSeconds", this.durationSeconds);
		if (signature.has("container")) {
			hidden.set("container", signature.remove("container"));
		}
		lease.withObjectProperty("metadata")
			.withObjectProperty("annotations")
			.put(LeaseFormat.SIGNATURE, signature.toString());
		return lease;
	}

}
