package io.leaderelection.election.kubernetes;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.kubernetes.http.WatchListener;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * The Lease in the API server. It is read by a list and created by a PUT, so that a Role
 * scoped to its name is enough. Every update carries the record's UID, without which a
 * PUT would recreate a deleted Lease.
 */
public final class KubernetesLeaseStore implements LeaseStore {

	private final ApiClient api;

	private final ObjectName name;

	private final Timings timings;

	private final StoredForm format;

	private volatile String uid = "";

	public KubernetesLeaseStore(ApiClient api, ObjectName name, Timings timings) {
		this(api, name, timings, new LeaseFormat(name, timings.leaseDurationSeconds()));
	}

	public KubernetesLeaseStore(ApiClient api, ObjectName name, Timings timings, StoredForm format) {
		this.api = api;
		this.name = name;
		this.timings = timings;
		this.format = format;
	}

	/** The election's Lease for a replica with shards. */
	public static KubernetesLeaseStore reserved(ApiClient api, ObjectName name, Timings timings) {
		int seconds = timings.leaseDurationSeconds();
		return new KubernetesLeaseStore(api, name, timings, new ReservedForm(new LeaseFormat(name, seconds), seconds));
	}

	/** This store, but one that clears the messages of jobs' errors from the Lease. */
	public KubernetesLeaseStore withoutErrorMessages() {
		return new KubernetesLeaseStore(this.api, this.name, this.timings, new WithoutErrorMessages(this.format));
	}

	@Override
	public void open() {
		this.api.connect();
	}

	@Override
	public Reply execute(Request request) {
		Duration timeout = Duration.ofNanos(request.deadline() - request.sentAt());
		try {
			return switch (request.kind()) {
				case READ -> read(timeout);
				case REHEARSE -> rehearse(request, timeout);
				case ACQUIRE, RENEW, RELEASE, ANNOTATE -> write(request, timeout);
			};
		}
		catch (ApiException ex) {
			return ex.toFailure();
		}
	}

	private Observation read(Duration timeout) throws ApiException {
		JsonNode list = this.api.get(this.name.leaseSelection(), timeout);
		JsonNode lease = list.path("items").path(0);
		return new Observation(version(list), lease.isMissingNode() ? null : decode(lease));
	}

	private Observation rehearse(Request request, Duration timeout) throws ApiException {
		// The result is unused: this loads classes now, so that a takeover need not.
		this.format.encode(new Request(Request.Kind.ACQUIRE, request.base(), request.signature(), 0, 0), Instant.now());
		// The body is the record unchanged, so a server that ignores dryRun does no harm.
		this.api.call("PUT", this.name.leasePath() + "?dryRun=All", this.format.encode(request, Instant.now()),
				timeout);
		return new Observation(0, null);
	}

	private Observation write(Request request, Duration timeout) throws ApiException {
		ObjectNode sent = this.format.encode(request, Instant.now());
		JsonNode stored = this.api.call("PUT", this.name.leasePath(), sent, timeout);
		for (String field : List.of("holderIdentity", "leaseDurationSeconds")) {
			if (!sent.path("spec").path(field).asText().equals(stored.path("spec").path(field).asText())) {
				throw new ApiException("An admission controller changed spec." + field + " of the Lease");
			}
		}
		return new Observation(version(stored), decode(stored));
	}

	/** By an update, since the Role need not allow a patch. */
	@Override
	public Reply order(String key, UnaryOperator<@Nullable String> change, Duration timeout) {
		try {
			Observation seen = read(timeout);
			LeaseRecord lease = seen.lease();
			if (lease == null) {
				return new Failure(Failure.Kind.FAILED, "No replica has created the Lease yet");
			}
			String value = change.apply(lease.orders().get(key));
			if (Objects.equals(lease.orders().get(key), value)) {
				return seen;
			}
			JsonNode stored = this.api.call("PUT", this.name.leasePath(), OrdersFormat.encode(lease, key, value),
					timeout);
			return new Observation(version(stored), decode(stored));
		}
		catch (ApiException ex) {
			return ex.toFailure();
		}
	}

	@Override
	public Watch watch(long afterVersion, Consumer<Reply> listener) {
		try {
			return this.api.watch(this.name.leaseSelection(), Long.toString(afterVersion),
					Duration.ofNanos(this.timings.requestTimeout()), new WatchListener() {

						@Override
						public void changed(JsonNode lease, boolean deleted) throws ApiException {
							listener.accept(new Observation(version(lease), deleted ? null : decode(lease)));
						}

						@Override
						public void ended(ApiException cause) {
							listener.accept(cause.toFailure());
						}

					});
		}
		catch (ApiException ex) {
			listener.accept(ex.toFailure());
			return () -> {
			};
		}
	}

	/** Whether {@link #decode} leaves out messages that the Lease still has. */
	public boolean hidesErrorMessagesOf(JsonNode lease) {
		return this.format instanceof WithoutErrorMessages form && !form.cleared(lease).equals(lease);
	}

	public LeaseRecord decode(JsonNode lease) {
		this.uid = lease.path("metadata").path("uid").asText();
		return this.format.decode(lease);
	}

	public static long version(JsonNode object) throws ApiException {
		String version = object.path("metadata").path("resourceVersion").asText();
		try {
			return Long.parseLong(version);
		}
		catch (NumberFormatException ex) {
			throw new ApiException(
					"Fencing tokens need a resourceVersion that is a 64-bit number, not \"" + version + "\"");
		}
	}

	String uid() {
		return this.uid;
	}

	ObjectName name() {
		return this.name;
	}

	/**
	 * What to do about a refusal, whose own text names the account and the verb.
	 */
	public String permissionsAdvice() {
		return """

				Check the credentials, and bind this Role to that account:
				apiVersion: rbac.authorization.k8s.io/v1
				kind: Role
				metadata:
				  name: "%2$s-leader-election"
				  namespace: "%1$s"
				rules:
				  - apiGroups: [coordination.k8s.io]
				    resources: [leases]
				    resourceNames: ["%2$s"]
				    verbs: [get, list, watch, create, update]""".formatted(this.name.namespace(), this.name.name());
	}

}
