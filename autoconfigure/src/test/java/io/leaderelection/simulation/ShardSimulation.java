package io.leaderelection.simulation;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.leaderelection.shards.rules.KeyHash;
import io.leaderelection.shards.rules.Table;
import io.leaderelection.simulation.ApiServer.Stored;

/**
 * What shards add to a {@link Simulation}: their Leases, the version that is being
 * deployed, and the application's tasks with what makes them fail.
 */
final class ShardSimulation {

	private static final Map<Integer, String[]> KEY_OF_SHARD = new ConcurrentHashMap<>();

	final ShardServer server;

	final ShardReferee referee;

	/** Those that have a task. */
	final List<String> keys;

	boolean hasShardTask;

	/** Whether the application has a {@code ShardState}. */
	boolean hasState;

	/** Whether some of the versions have no shards. */
	boolean mixesVersions;

	/** What a replica that starts now is configured with, or 0 for no shards. */
	int count;

	/** That of a replica that starts now, or 0 for a release that reports none. */
	int revision;

	int taskRuns;

	int taskFailures;

	int unloads;

	private final Simulation simulation;

	private final World world;

	private final int mostShards;

	private final Map<String, Long> poisonedUntil = new HashMap<>();

	private long dependencyDownUntil;

	ShardSimulation(Simulation simulation, long seed) {
		boolean hasShortFaults = simulation.profile != Profile.LASTING;
		this.revision = (hasShortFaults && seed % 3 == 0) ? 1 : 0;
		this.hasState = hasShortFaults && seed % 7 >= 5;
		this.simulation = simulation;
		this.world = simulation.world;
		this.server = new ShardServer(this.world);
		this.referee = new ShardReferee(this.world, simulation.referee);
		this.mostShards = this.world.chance(0.0005) ? Table.MOST_SHARDS : this.world.chance(0.04) ? 64 : 9;
		this.world.allowMoreEvents(2000L * this.mostShards);
		this.keys = LongStream.range(0, this.world.between(1, 6)).mapToObj((i) -> "tenant" + i).toList();
		this.hasShardTask = this.world.chance(0.7);
		this.mixesVersions = simulation.profile != Profile.TAMPERED && simulation.profile != Profile.LASTING
				&& this.world.chance(0.15);
		deployAnother();
	}

	static String keyOf(int shard, int count) {
		return KEY_OF_SHARD.computeIfAbsent(count, ShardSimulation::findKeys)[shard];
	}

	private static String[] findKeys(int count) {
		String[] keys = new String[count];
		for (int i = 0, missing = count; missing > 0; i++) {
			int shard = KeyHash.shardOf(Integer.toString(i), count);
			missing -= (keys[shard] == null) ? 1 : 0;
			keys[shard] = Integer.toString(i);
		}
		return keys;
	}

	void deployAnother() {
		this.revision += (this.revision > 0) ? 1 : 0;
		int next = (int) (this.world.chance(0.3) ? this.mostShards : this.world.between(1, this.mostShards));
		this.count = (this.mixesVersions && this.world.chance(0.5)) ? 0 : next;
	}

	/** Whether the key's task is a {@code LeaderTask.restarting}. */
	boolean restarts(String key) {
		return key.equals("tenant2");
	}

	void poison(String key, long until) {
		this.poisonedUntil.put(key, until);
		meetFault();
	}

	/** Makes the ShardTask fail on every replica. */
	void breakDependency(long until) {
		this.dependencyDownUntil = until;
		meetFault();
	}

	void breakTasksOn(Node node, long until) {
		node.brokenUntil = until;
		meetFault();
	}

	private void meetFault() {
		replicas().forEach((replica) -> replica.tasks.meetFault());
	}

	/**
	 * Whether a run would throw now.
	 * @param key {@code null} for the ShardTask
	 */
	boolean fails(Node node, String key) {
		return this.world.now() < ((key != null) ? this.poisonedUntil.getOrDefault(key, 0L)
				: Math.max(node.brokenUntil, this.dependencyDownUntil));
	}

	/**
	 * Changes one of the Leases, if it exists.
	 * @param edit returns {@code null} to delete it
	 */
	void tamper(int place, UnaryOperator<Stored> edit) {
		Stored stored = this.server.stored(place);
		if (stored == null) {
			return;
		}
		Stored edited = edit.apply(stored);
		this.referee.tampered(place, (edited != null) ? edited.signature() : null);
		if (edited == null) {
			this.server.delete(place);
		}
		else {
			this.server.put("someone", place, edited.spec(), edited.signature(), edited.notes());
		}
	}

	void deleteAllLeases() {
		this.simulation.referee.tampered();
		this.simulation.server.delete();
		tamper(Table.PLACE, (table) -> null);
		this.server.seats().forEach((seat) -> tamper(seat, (member) -> null));
	}

	/** What does not run as it should after the last fault, or {@code null}. */
	String whatIsIdle() {
		Replica leader = this.simulation.referee.someLeader();
		if (leader == null || this.simulation.nodes.stream().anyMatch((node) -> !node.replica.alive)) {
			return "a replica or the leader is missing";
		}
		List<ShardedReplica> replicas = replicas();
		if (replicas.stream().anyMatch((replica) -> replica.sharding.isJoining())) {
			return "a replica stays unready";
		}
		List<SortedSet<Integer>> spread = replicas.stream().map((replica) -> replica.sharding.owned()).toList();
		if (!leader.hasShards()) {
			return spread.stream().allMatch(Set::isEmpty) ? null : "shards are led beside a leader without shards";
		}
		List<Integer> counts = replicas.stream().map((replica) -> replica.sharding.count()).distinct().toList();
		List<Integer> wanted = candidates().map((replica) -> replica.wants).distinct().toList();
		if (counts.size() > 1 || (wanted.size() == 1 && !wanted.equals(counts))) {
			return "the count is not settled: " + counts;
		}
		List<Integer> all = IntStream.range(0, counts.get(0)).boxed().toList();
		if (!spread.stream().flatMap(Set::stream).sorted().toList().equals(all)) {
			return "not every shard is led once: " + spread;
		}

		List<Object> running = replicas.stream().flatMap((replica) -> replica.tasks.running()).toList();
		int tasks = this.keys.size() + (this.hasShardTask ? all.size() : 0);
		return (running.size() == tasks && Set.copyOf(running).size() == tasks) ? null
				: "not every task runs once: " + running;
	}

	String whatIsUneven() {
		List<Integer> sizes = candidates().map((replica) -> replica.sharding.owned().size()).toList();
		return (!sizes.isEmpty() && Collections.max(sizes) - Collections.min(sizes) > 1)
				? "the spread is uneven: " + sizes : null;
	}

	private Stream<ShardedReplica> candidates() {
		return replicas().stream().filter((replica) -> replica.process.candidacy.isIn());
	}

	/** The living replicas that have shards. */
	List<ShardedReplica> replicas() {
		return this.simulation.nodes.stream()
			.map((node) -> (StarterReplica) node.replica)
			.filter((replica) -> replica != null && replica.alive && replica.hasShards())
			.map((replica) -> replica.shards)
			.toList();
	}

	void addTo(Tally tally) {
		this.referee.addTo(tally);
		tally.add("runs of tasks", this.taskRuns);
		tally.add("runs of tasks that threw", this.taskFailures);
		tally.add("states unloaded", this.unloads);
		tally.add("seeds with up to " + this.mostShards + " shards", 1);
		tally.add("seeds with a version without shards", this.mixesVersions ? 1 : 0);
	}

}
