package io.leaderelection.election.kubernetes;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.kubernetes.http.Json;
import io.leaderelection.election.rules.ContainerRef;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of the election: a plain Lease, with the holder's {@link Signature} in
 * one annotation and the notes in another. Every later release must read what this
 * writes.
 */
public final class LeaseFormat implements StoredForm {

	static final String SIGNATURE = "leaderelection.io/holder";

	static final String SWEEPS = "leaderelection.io/sweeps";

	/** Leaves room for the notes. */
	private static final int MOST_BYTES_OF_ANNEX = 192 * 1024;

	private static final DateTimeFormatter MICRO_TIME = DateTimeFormatter
		.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
		.withZone(ZoneOffset.UTC);

	private final ObjectName name;

	private final int durationSeconds;

	private final NotesFormat notes = new NotesFormat();

	/** Apart from the notes, which 0.2.0 replaces whole in a member Lease. */
	private final NotesFormat annex = new NotesFormat(SWEEPS, MOST_BYTES_OF_ANNEX);

	public LeaseFormat(ObjectName name, int durationSeconds) {
		this.name = name;
		this.durationSeconds = durationSeconds;
	}

	@Override
	public LeaseRecord decode(JsonNode lease) {
		ObjectNode source = JsonNodeFactory.instance.objectNode();
		ObjectNode metadata = source.putObject("metadata").setAll((ObjectNode) lease.path("metadata"));
		// The server keeps managedFields when an update leaves them out.
		metadata.remove("managedFields");
		ObjectNode spec = (lease.path("spec") instanceof ObjectNode present) ? present : source.objectNode();
		source.set("spec", spec);
		String signature = metadata.path("annotations").path(SIGNATURE).asText("");
		return new LeaseRecord(spec.path("holderIdentity").asText(""), spec.path("leaseDurationSeconds").asInt(0),
				decodeSignature(signatureIn(lease)), this.notes.decode(metadata.path("annotations")),
				OrdersFormat.decode(metadata.path("annotations")), this.annex.decode(metadata.path("annotations")),
				metadata.path("resourceVersion").asLong(), List.of(metadata.path("uid"), spec, signature), source);
	}

	private static @Nullable Signature decodeSignature(JsonNode signature) {
		return signature.hasNonNull("identity") ? new Signature(signature.path("identity").asText(),
				signature.path("serial").asLong(), containerIn(signature), signature.path("address").textValue(),
				signature.path("secret").textValue(), false) : null;
	}

	static @Nullable ContainerRef containerIn(JsonNode parent) {
		JsonNode container = parent.path("container");
		return container.isObject() ? new ContainerRef(container.path("namespace").asText(),
				container.path("pod").asText(), container.path("podUid").asText(), container.path("id").asText(),
				Instant.ofEpochMilli(container.path("aliveAt").asLong())) : null;
	}

	/** A damaged signature counts as none, as on another elector's record. */
	static JsonNode signatureIn(JsonNode lease) {
		return Json.parse(lease.at("/metadata/annotations").path(SIGNATURE).asText(""));
	}

	@Override
	public ObjectNode encode(Request request, Instant now) {
		ObjectNode lease = copyOf((request.base() != null) ? request.base().source() : blank());
		if (request.kind() == Request.Kind.REHEARSE) {
			return lease;
		}
		ObjectNode spec = lease.withObjectProperty("spec");
		ObjectNode annotations = lease.withObjectProperty("metadata").withObjectProperty("annotations");
		String time = MICRO_TIME.format(now);
		spec.put("renewTime", time);
		if (request.kind().leavesNoHolder()) {
			spec.put("holderIdentity", "").put("leaseDurationSeconds", LeaseRecord.RELEASED_DURATION_SECONDS);
			annotations.remove(SIGNATURE);
			encodeProgress(request, annotations);
			return lease;
		}
		String identity = request.signature().identity();
		if (request.kind() == Request.Kind.ACQUIRE || !spec.hasNonNull("acquireTime")) {
			spec.put("acquireTime", time);
		}
		if (!identity.equals(spec.path("holderIdentity").asText())) {
			spec.put("leaseTransitions",
					(int) Math.min(spec.path("leaseTransitions").asLong(-1) + 1, Integer.MAX_VALUE));
		}
		spec.put("holderIdentity", identity).put("leaseDurationSeconds", this.durationSeconds);
		annotations.put(SIGNATURE, encodeSignature(request.signature()));
		encodeProgress(request, annotations);
		return lease;
	}

	/** What a write starts from. The items of a list come without their kind. */
	static ObjectNode copyOf(Object source) {
		return ((ObjectNode) source).deepCopy().put("apiVersion", "coordination.k8s.io/v1").put("kind", "Lease");
	}

	private void encodeProgress(Request request, ObjectNode annotations) {
		this.notes.encode(request.notes(), annotations);
		this.annex.encode(request.annex(), annotations);
	}

	private static String encodeSignature(Signature signature) {
		ObjectNode encoded = JsonNodeFactory.instance.objectNode()
			.put("identity", signature.identity())
			.put("serial", signature.serial());
		if (signature.address() != null) {
			encoded.put("address", signature.address());
		}
		if (signature.secret() != null) {
			encoded.put("secret", signature.secret());
		}
		ContainerRef container = signature.container();
		if (container != null) {
			encoded.putObject("container")
				.put("namespace", container.namespace())
				.put("pod", container.pod())
				.put("podUid", container.podUid())
				.put("id", container.containerId())
				.put("aliveAt", container.aliveAt().toEpochMilli());
		}
		return encoded.toString();
	}

	// With this version, a PUT creates a missing Lease and conflicts with any other.
	private ObjectNode blank() {
		ObjectNode lease = JsonNodeFactory.instance.objectNode();
		lease.putObject("metadata")
			.put("namespace", this.name.namespace())
			.put("name", this.name.name())
			.put("resourceVersion", "1");
		return lease;
	}

}
