package io.leaderelection.shard.run;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

import io.leaderelection.election.LeaseRecord;
import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.Observation;
import io.leaderelection.election.Reply;
import io.leaderelection.election.Request;
import io.leaderelection.runtime.MemoryLeaseStore;
import io.leaderelection.shard.News;
import io.leaderelection.shard.ShardStore;

/**
 * The table and the member Leases while the election is off.
 */
public final class MemoryShardStore implements ShardStore {

	private final AtomicLong versions = new AtomicLong();

	private final Map<Integer, MemoryLeaseStore> stores = new HashMap<>();

	/** The latest change at each place, which is all that a late watch needs. */
	private final Map<Integer, Observation> latest = new HashMap<>();

	private final List<Consumer<News>> watchers = new CopyOnWriteArrayList<>();

	@Override
	public synchronized Reply execute(int place, Request request) {
		long before = this.versions.get();
		Reply reply = this.stores.computeIfAbsent(place, (key) -> new MemoryLeaseStore(this.versions)).execute(request);
		if (reply instanceof Observation written && written.version() > before) {
			this.latest.put(place, written);
			this.watchers.forEach((watcher) -> watcher.accept(new News.Changed(place, written)));
		}
		return reply;
	}

	@Override
	public synchronized News list() {
		Map<Integer, LeaseRecord> leases = new HashMap<>();
		this.latest.forEach((place, change) -> leases.put(place, Objects.requireNonNull(change.lease())));
		return new News.Listed(this.versions.get(), leases);
	}

	@Override
	public synchronized LeaseStore.Watch watch(long afterVersion, Consumer<News> listener) {
		this.latest.entrySet()
			.stream()
			.filter((change) -> change.getValue().version() > afterVersion)
			.sorted(Comparator.comparingLong((change) -> change.getValue().version()))
			.forEach((change) -> listener.accept(new News.Changed(change.getKey(), change.getValue())));
		this.watchers.add(listener);
		return () -> this.watchers.remove(listener);
	}

}
