package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseRecords;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.shards.rules.ShardUpdate;

/**
 * All Leases of a {@link JobSimulation}, with one order of versions and one log of
 * changes.
 */
final class JobServer {

	/** The place of the election's Lease. */
	static final int ELECTION = -2;

	private final World world;

	private final Map<Integer, LeaseRecord> leases = new TreeMap<>();

	private final List<ShardUpdate.Changed> changes = new ArrayList<>();

	private final List<Consumer<ShardUpdate.Changed>> watchers = new CopyOnWriteArrayList<>();

	private long fullUntil;

	JobServer(World world) {
		this.world = world;
	}

	Reply execute(int place, Request request, boolean sharded) {
		LeaseRecord stored = lease(place);
		if (request.kind() != Request.Kind.READ && !Objects.equals(request.base(), stored)) {
			return new Failure(Failure.Kind.CONFLICT, "409");
		}
		if (request.kind() == Request.Kind.READ || request.kind() == Request.Kind.REHEARSE) {
			return new Observation(this.changes.size(), stored);
		}
		LeaseRecord base = Objects.requireNonNullElse(stored, LeaseRecords.of("", 0, null, 0, 0, 0));
		Signature signed = request.signature();
		boolean release = request.kind().leavesNoHolder();
		long version = this.changes.size() + 1;
		return put(place, new LeaseRecord(release ? "" : signed.identity(),
				release ? 1 : JobReplica.TIMINGS.leaseDurationSeconds(),
				release ? null
						: new Signature(signed.identity(), signed.serial(), null, null, null,
								sharded && place == ELECTION),
				(request.notes().isEmpty() || (place == ELECTION && isFull())) ? base.notes() : request.notes(),
				base.orders(), request.annex().isEmpty() ? base.annex() : request.annex(), version, version, version));
	}

	/**
	 * For so long, writes of the election's Lease succeed and leave its notes as they
	 * are.
	 */
	void fill(long length) {
		this.fullUntil = this.world.now() + length;
	}

	boolean isFull() {
		return this.world.now() < this.fullUntil;
	}

	void order(String key, UnaryOperator<String> change) {
		LeaseRecord base = lease(ELECTION);
		Map<String, String> orders = new HashMap<>(base.orders());
		orders.compute(key, (same, former) -> change.apply(former));
		put(ELECTION, new LeaseRecord(base.holder(), base.durationSeconds(), base.signature(), base.notes(), orders,
				base.annex(), this.changes.size() + 1, base.fingerprint(), base.source()));
	}

	private Observation put(int place, LeaseRecord lease) {
		ShardUpdate.Changed change = new ShardUpdate.Changed(place, new Observation(lease.version(), lease));
		this.leases.put(place, lease);
		this.changes.add(change);
		this.world.note("server", "LEASE " + place,
				List.of(lease.holder(), lease.notes(), lease.orders(), lease.annex()));
		this.watchers.forEach((watcher) -> watcher.accept(change));
		return change.observation();
	}

	LeaseRecord lease(int place) {
		return this.leases.get(place);
	}

	ShardUpdate list() {
		Map<Integer, LeaseRecord> ofShards = new TreeMap<>(this.leases);
		ofShards.remove(ELECTION);
		return new ShardUpdate.Listed(this.changes.size(), ofShards);
	}

	LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate.Changed> watcher) {
		List.copyOf(this.changes.subList((int) afterVersion, this.changes.size())).forEach(watcher);
		this.watchers.add(watcher);
		return () -> this.watchers.remove(watcher);
	}

}
