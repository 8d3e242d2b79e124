package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.shards.rules.ShardUpdate;
import io.leaderelection.shards.rules.Table;
import io.leaderelection.simulation.ApiServer.Spec;
import io.leaderelection.simulation.ApiServer.Stored;

/**
 * The table's and the members' Leases, with one order of versions and one stream of
 * changes.
 */
final class ShardServer {

	/** Until when writes get an error, while reads and watches work. */
	long readOnlyUntil;

	private final World world;

	private final SortedMap<Integer, Stored> leases = new TreeMap<>();

	private final List<ShardUpdate.Changed> changes = new ArrayList<>();

	private final List<Consumer<ShardUpdate>> watchers = new CopyOnWriteArrayList<>();

	ShardServer(World world) {
		this.world = world;
	}

	Reply execute(Replica writer, int place, Request request) {
		Stored stored = this.leases.get(place);
		if (SimulatedLeaseStore.isWrite(request)
				&& (place == Table.PLACE) != (request.kind() == Request.Kind.ANNOTATE)) {
			this.world.fail("a write is of the wrong kind for its Lease: " + request);
		}
		if (request.kind() == Request.Kind.READ) {
			return observe(stored);
		}
		if (this.world.now() < this.readOnlyUntil) {
			return new Failure(Failure.Kind.FAILED, "503");
		}
		if (!Objects.equals(Stored.of(request.base()), stored)) {
			return new Failure(Failure.Kind.CONFLICT, "409");
		}
		Map<String, String> notes = (request.notes().isEmpty() && stored != null) ? stored.notes() : request.notes();
		return switch (request.kind()) {
			case REHEARSE -> observe(stored);
			case RELEASE, ANNOTATE -> put(writer, place, writer.release(), null, notes);
			default -> put(writer, place, writer.claim(request.signature().identity()), request.signature(), notes);
		};
	}

	Observation put(Object author, int place, Spec spec, Signature signature, Map<String, String> notes) {
		Stored before = this.leases.get(place);
		long version = version() + 1;
		this.leases.put(place,
				new Stored((before != null) ? before.uid() : version, version, spec, signature, notes, 0));
		return announce(author, place);
	}

	void delete(int place) {
		if (this.leases.remove(place) != null) {
			announce("someone", place);
		}
	}

	private Observation announce(Object author, int place) {
		Stored stored = this.leases.get(place);
		ShardUpdate.Changed change = new ShardUpdate.Changed(place,
				new Observation(version() + 1, (stored != null) ? stored.asRecord() : null));
		this.changes.add(change);
		this.world.note(author, (place == Table.PLACE) ? "TABLE" : "SEAT " + place, stored);
		this.watchers.forEach((watcher) -> watcher.accept(change));
		return change.observation();
	}

	private Observation observe(Stored stored) {
		return new Observation(version(), (stored != null) ? stored.asRecord() : null);
	}

	long version() {
		return this.changes.size();
	}

	ShardUpdate list() {
		Map<Integer, LeaseRecord> records = new HashMap<>();
		this.leases.forEach((place, stored) -> records.put(place, stored.asRecord()));
		return new ShardUpdate.Listed(version(), records);
	}

	LeaseStore.Watch watch(long afterVersion, Consumer<ShardUpdate> watcher) {
		List.copyOf(this.changes.subList((int) afterVersion, this.changes.size())).forEach(watcher);
		this.watchers.add(watcher);
		return () -> this.watchers.remove(watcher);
	}

	Stored stored(int place) {
		return this.leases.get(place);
	}

	List<Integer> seats() {
		return List.copyOf(this.leases.tailMap(0).keySet());
	}

	/** Every record that a place has had. */
	List<Stored> history(int place) {
		return this.changes.stream()
			.filter((change) -> change.place() == place)
			.map((change) -> Stored.of(change.observation().lease()))
			.filter(Objects::nonNull)
			.toList();
	}

}
