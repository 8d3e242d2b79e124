package io.leaderelection.shards;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.shards.rules.ShardStore;
import io.leaderelection.shards.rules.ShardUpdate;

/**
 * The table and the member Leases while the election is off, or in a test cluster.
 */
public final class MemoryShardStore implements ShardStore {

	private final AtomicLong versions;

	private final Map<Integer, MemoryLeaseStore> stores = new HashMap<>();

	/** The latest change at each place, which is all that a late watch needs. */
	private final Map<Integer, Observation> latest = new HashMap<>();

	private final List<Consumer<ShardUpdate>> watchers = new CopyOnWriteArrayList<>();

	/** Takes the counter of versions, and so of tokens, which other Leases may share. */
	public MemoryShardStore(AtomicLong versions) {
		this.versions = versions;
	}

	@Override
	public Reply execute(int place, Request request) {
		return execute(place, request, MemoryLeaseStore.FOR_EVER_SECONDS);
	}

	/** For Leases that replicas share, and that therefore must expire. */
	public synchronized Reply execute(int place, Request request, int durationSeconds) {
		long before = this.versions.get();
		Reply reply = this.stores.computeIfAbsent(place, (key) -> new MemoryLeaseStore(this.versions))
			.execute(request, durationSeconds);
		if (reply instanceof Observation written && written.version() > before) {
			this.latest.put(place, written);
			this.watchers.forEach((watcher) -> watcher.accept(new ShardUpdate.Changed(place, written)));
		}
		return reply;
	}

	@Override
	public synchronized ShardUpdate list() {
		Map<Integer, LeaseRecord> leases = new HashMap<>();
		this.latest.forEach((place, change) -> leases.put(place, Objects.requireNonNull(change.lease())));
		return new ShardUpdate.Listed(this.versions.get(), leases);
	}

	@Override
	public synchronized LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate> listener) {
		this.latest.entrySet()
			.stream()
			.filter((change) -> change.getValue().version() > afterVersion)
			.sorted(Comparator.comparingLong((change) -> change.getValue().version()))
			.forEach((change) -> listener.accept(new ShardUpdate.Changed(change.getKey(), change.getValue())));
		this.watchers.add(listener);
		return () -> this.watchers.remove(listener);
	}

}
