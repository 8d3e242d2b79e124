package io.leaderelection.shards;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.IntStream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.kubernetes.KubernetesLeaseStore;
import io.leaderelection.election.kubernetes.LeaseFormat;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.StoredForm;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.kubernetes.http.WatchListener;
import io.leaderelection.election.rules.ContainerRef;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.shards.rules.Member;
import io.leaderelection.shards.rules.ShardStore;
import io.leaderelection.shards.rules.ShardUpdate;
import io.leaderelection.shards.rules.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The table and the member Leases in the API server. Their names are fixed, so that a
 * Role can scope every write, and a label lets one watch follow them all.
 */
public final class KubernetesShardStore implements ShardStore {

	/** So that the last member Lease's name has at most 253 characters. */
	public static final int LONGEST_LEASE_NAME = 243;

	private static final String LABEL = "leaderelection.io/shards-of";

	private static final int LONGEST_LABEL = 63;

	private static final Logger logger = LoggerFactory.getLogger(KubernetesShardStore.class);

	private final ApiClient api;

	private final ObjectName election;

	private final Timings timings;

	private final Duration timeout;

	private final String label;

	private final boolean storesErrorMessages;

	private final Executor cleaner = Threads.parallel("io");

	private final Map<String, Integer> places = new HashMap<>();

	private final Map<Integer, KubernetesLeaseStore> stores = new ConcurrentHashMap<>();

	private final Map<Integer, ContainerRef> containers = new ConcurrentHashMap<>();

	public KubernetesShardStore(ApiClient api, ObjectName election, Timings timings, boolean storesErrorMessages) {
		this.storesErrorMessages = storesErrorMessages;
		this.api = api;
		this.election = election;
		this.timings = timings;
		this.timeout = Duration.ofNanos(timings.requestTimeout());
		// Two long names may get one label, and are then told apart by name.
		this.label = election.name()
			.substring(0, Math.min(election.name().length(), LONGEST_LABEL))
			.replaceFirst("[.-]+$", "");
		IntStream.range(Table.PLACE, Member.SEATS).forEach((place) -> this.places.put(name(place).name(), place));
	}

	private ObjectName name(int place) {
		return new ObjectName(this.election.namespace(),
				this.election.name() + ((place == Table.PLACE) ? "-shards" : "-member-" + place));
	}

	private KubernetesLeaseStore store(int place) {
		return this.stores.computeIfAbsent(place, (key) -> {
			KubernetesLeaseStore store = new KubernetesLeaseStore(this.api, name(place), this.timings,
					new Labelled(new LeaseFormat(name(place), this.timings.leaseDurationSeconds()), this.label));
			return this.storesErrorMessages ? store : store.withoutErrorMessages();
		});
	}

	private LeaseRecord decode(int place, JsonNode lease) {
		LeaseRecord record = store(place).decode(lease);
		if (record.isReleased() && store(place).hidesErrorMessagesOf(lease)) {
			this.cleaner.execute(() -> rewrite(place, record));
		}
		return record;
	}

	/** For a vacant Lease, which may never be written again. Its spec stays as it is. */
	private void rewrite(int place, LeaseRecord record) {
		try {
			replace(name(place), ((ObjectNode) record.source()).deepCopy());
		}
		catch (ApiException ex) {
			// Usually another replica was first. If not, the next list tries again.
			logger.debug("Did not clear the error messages in {}: {}", name(place), ex.getMessage());
		}
	}

	@Override
	public Reply execute(int place, Request request) {
		Reply reply = store(place).execute(request);
		if (request.base() == null && reply instanceof Failure failure && failure.kind() == Failure.Kind.CONFLICT) {
			try {
				restoreLabel(name(place));
			}
			catch (ApiException ex) {
				return ex.toFailure();
			}
		}
		return reply;
	}

	/** Without its label, a Lease looks missing and yet can never be created. */
	private void restoreLabel(ObjectName name) throws ApiException {
		if (this.api.get(name.leaseSelection(), this.timeout).path("items").path(0) instanceof ObjectNode lease
				&& !lease.at("/metadata/labels").path(LABEL).asText().equals(this.label)) {
			replace(name, Labelled.add(lease, this.label));
		}
	}

	// The items of a list lack their type.
	private void replace(ObjectName name, ObjectNode lease) throws ApiException {
		this.api.call("PUT", name.leasePath(), lease.put("apiVersion", "coordination.k8s.io/v1").put("kind", "Lease"),
				this.timeout);
	}

	@Override
	public ShardUpdate list() {
		try {
			JsonNode list = this.api.get(selection(), this.timeout);
			Map<Integer, LeaseRecord> leases = new HashMap<>();
			for (JsonNode lease : list.path("items")) {
				placeOf(lease).ifPresent((place) -> leases.put(place, decode(place, lease)));
			}
			this.places.values().forEach((place) -> noteContainer(place, leases.get(place)));
			return new ShardUpdate.Listed(KubernetesLeaseStore.version(list), leases);
		}
		catch (ApiException ex) {
			return new ShardUpdate.Failed(ex.toFailure());
		}
	}

	@Override
	public LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate> listener) {
		try {
			return this.api.watch(selection(), Long.toString(afterVersion), this.timeout, new WatchListener() {
				@Override
				public void changed(JsonNode lease, boolean deleted) throws ApiException {
					long version = KubernetesLeaseStore.version(lease);
					placeOf(lease).ifPresent((place) -> {
						LeaseRecord record = deleted ? null : decode(place, lease);
						noteContainer(place, record);
						listener.accept(new ShardUpdate.Changed(place, new Observation(version, record)));
					});
				}

				@Override
				public void ended(ApiException cause) {
					listener.accept(new ShardUpdate.Failed(cause.toFailure()));
				}
			});
		}
		catch (ApiException ex) {
			listener.accept(new ShardUpdate.Failed(ex.toFailure()));
			return () -> {
			};
		}
	}

	private void noteContainer(int place, @Nullable LeaseRecord record) {
		Signature holder = (record != null) ? record.holderSignature() : null;
		this.containers.compute(place, (key, previous) -> (holder != null) ? holder.container() : null);
	}

	/** The containers that the holders of member Leases have named, as last seen. */
	public Collection<ContainerRef> memberContainers() {
		return this.containers.values();
	}

	private Optional<Integer> placeOf(JsonNode lease) {
		return Optional.ofNullable(this.places.get(lease.at("/metadata/name").asText()));
	}

	private String selection() {
		return this.election.leases() + "?labelSelector=" + ApiClient.encode(LABEL + "=" + this.label);
	}

	/**
	 * What to do about a refusal, whose own text names the account and the verb.
	 */
	public String permissionsAdvice() {
		return (". Shards need the verbs list and watch on all leases in the namespace %s, "
				+ "and get, create and update on the leases %s, and %s to %s")
			.formatted(this.election.namespace(), name(Table.PLACE).name(), name(0).name(),
					name(Member.SEATS - 1).name());
	}

	private record Labelled(StoredForm plain, String label) implements StoredForm {

		static ObjectNode add(ObjectNode lease, String label) {
			lease.withObjectProperty("metadata").withObjectProperty("labels").put(LABEL, label);
			return lease;
		}

		@Override
		public LeaseRecord decode(JsonNode lease) {
			return this.plain.decode(lease);
		}

		@Override
		public ObjectNode encode(Request request, Instant now) {
			return add(this.plain.encode(request, now), this.label);
		}

	}

}
