package io.leaderelection.simulation;

import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.shards.rules.Rank;
import io.leaderelection.shards.rules.Table;
import io.leaderelection.simulation.LastingFault.Kind;

/**
 * The promises of {@code docs/guarantees.md} for what runs while a fault lasts. The times
 * of two faults add up.
 */
final class AvailabilityReferee {

	private static final long SECOND = World.SECOND;

	/** A trial: the move there, a failure, its report, and the move back. */
	private static final long TRIAL = 10 * SECOND;

	private final Simulation simulation;

	private final ShardSimulation shards;

	private final World world;

	private final List<LastingFault> faults;

	/** By key, or by shard for the ShardTask. */
	private final Map<Object, Progress> tasks = new LinkedHashMap<>();

	private final Map<Alert, Long> alertsSince = new EnumMap<>(Alert.class);

	/** When every shard last ran, or was reported not to. */
	private long accountedForAt;

	private long evenAt;

	private long longestStop;

	/** How many terms of shards there had been when the rest began. */
	private int termsAtRest;

	private Set<Integer> shardsOfCutOff;

	private List<Object> beforeOutage;

	AvailabilityReferee(Simulation simulation, List<LastingFault> faults) {
		this.simulation = simulation;
		this.shards = simulation.shards;
		this.world = simulation.world;
		this.faults = faults;
	}

	long restsAt() {
		long changedAt = this.faults.stream()
			.mapToLong((fault) -> fault.haveOthersRecovered() ? fault.until : fault.from)
			.max()
			.orElseThrow();
		return changedAt + this.faults.stream().mapToLong((fault) -> fault.restsAfter).sum();
	}

	void look() {
		List<ShardedReplica> replicas = this.shards.replicas();
		for (Alert alert : Alert.values()) {
			this.alertsSince.compute(alert,
					(key, since) -> alert.holds(replicas) ? Objects.requireNonNullElse(since, this.world.now()) : null);
		}
		Set<Object> running = new HashSet<>();
		replicas.forEach((replica) -> replica.tasks.running().forEach(running::add));
		requireAlarmForIdleShards(replicas);
		boolean promised = isWorkPromised();
		this.tasks.forEach((task, progress) -> judge(task, progress, running.contains(task), promised));
		if (promised && !able().isEmpty() && this.world.now() >= restsAt()
				&& this.faults.stream().allMatch((fault) -> fault.lasts() || fault.victims.isEmpty())) {
			requireRest();
		}
		else {
			this.evenAt = this.world.now();
			this.termsAtRest = this.shards.referee.grants();
		}
		for (LastingFault fault : this.faults) {
			switch (fault.kind) {
				case SHORT_OUTAGE -> requireRidingOut(fault);
				case LONG_OUTAGE -> require(
						this.faults.size() > 1 || this.simulation.afterLosses.contains(AfterLoss.EXIT)
								|| replicas.stream().allMatch((replica) -> replica.process.identity.endsWith("#1")),
						"a process that could recover has ended");
				case CUT_OFF -> requireNoGiftToTheSilent(fault);
				default -> {
				}
			}
		}
	}

	/** The time is what a replica takes to notice that it is deaf. */
	private void requireAlarmForIdleShards(List<ShardedReplica> replicas) {
		if (this.alertsSince.containsKey(Alert.SHARDS_UNOWNED) || replicas.stream()
			.mapToInt((replica) -> replica.sharding.owned().size())
			.sum() == this.shards.count) {
			this.accountedForAt = this.world.now();
		}
		require(this.world.now() - this.accountedForAt <= 20 * SECOND, "a shard that runs nowhere counts as owned");
	}

	private static String keyOf(Object task) {
		return (task instanceof String key) ? key : null;
	}

	private void judge(Object task, Progress progress, boolean runs, boolean promised) {
		long now = this.world.now();
		progress.ranAt = runs ? now : progress.ranAt;
		boolean alerted = this.alertsSince.values().stream().anyMatch((since) -> now - since >= 60 * SECOND);
		progress.alerted = !runs && (progress.alerted || alerted);
		if (now - progress.ranAt > 90 * SECOND * this.faults.size() && !progress.alerted) {
			fail("no alert fires for a task that does not run: " + task);
		}
		boolean healthy = this.simulation.nodes.stream().anyMatch((node) -> !this.shards.fails(node, keyOf(task)));
		if (runs || !promised) {
			progress.dueAt = now;
		}
		else if (!healthy) {
			// Its restart may be that far away when the cause has gone.
			progress.dueAt = now + 10 * SECOND - (this.faults.size() == 1 ? allowedStop() : 0);
		}
		else {
			this.longestStop = Math.max(this.longestStop, now - progress.dueAt);
			if (now - progress.dueAt > allowedStop()) {
				fail("a healthy task does not run: " + task);
			}
		}
	}

	private long allowedStop() {
		return this.faults.stream().mapToLong((fault) -> fault.longestStop).sum();
	}

	/**
	 * A shard moves once for a failure, so one that meets a second cause stays there. And
	 * with no able member, work goes on only if all have the same trouble.
	 */
	private boolean isWorkPromised() {
		List<LastingFault> failures = this.faults.stream()
			.filter((fault) -> fault.kind.failsTasks()
					&& (!fault.haveOthersRecovered() || this.world.now() < restsAt()))
			.toList();
		int replicasAtFault = failures.stream().mapToInt((fault) -> fault.victims.size()).sum();
		boolean allAlike = this.faults.size() == 1 && this.faults.get(0).victims.size() == this.simulation.nodes.size();
		return allAlike
				|| (!able().isEmpty() && (replicasAtFault == 0 || (replicasAtFault == 1 && failures.size() == 1)));
	}

	List<Node> able() {
		return this.simulation.nodes.stream()
			.filter((node) -> this.faults.stream().noneMatch((fault) -> fault.victims.contains(node)))
			.toList();
	}

	private void requireRest() {
		long now = this.world.now();
		List<Node> able = able();
		List<Integer> sizes = able.stream().map((node) -> owned(node).size()).toList();
		int elsewhere = this.simulation.nodes.stream()
			.filter((node) -> !able.contains(node))
			.mapToInt((node) -> owned(node).size())
			.sum();
		boolean tried = this.faults.stream().anyMatch((fault) -> fault.kind.failsTasks() && !fault.victims.isEmpty());
		require(elsewhere <= (tried ? 1 : 0), "a member that is not able has shards");
		this.evenAt = (elsewhere == 0 && Collections.max(sizes) - Collections.min(sizes) <= 1) ? now : this.evenAt;
		if (now - this.evenAt > (tried ? TRIAL : 0)) {
			fail("the able members are uneven: " + sizes);
		}
		// Trials come 30 s, 90 s, 210 s and 450 s after the blame, and move a shard
		// twice.
		long sinceFault = now - this.faults.get(0).from;
		long trials = tried ? LongStream.of(30, 90, 210, 450).filter((at) -> at * SECOND < sinceFault).count() : 0;
		require(this.shards.referee.grants() - this.termsAtRest <= 2 * trials, "shards do not come to rest");
	}

	private static Set<Integer> owned(Node node) {
		return node.replica.alive ? ((StarterReplica) node.replica).shards.sharding.owned() : Set.of();
	}

	private void requireRidingOut(LastingFault outage) {
		if (this.faults.get(0) != outage || this.world.now() > outage.until + 10 * SECOND) {
			return;
		}
		require(termsAndRuns().equals(this.beforeOutage), "a term ends or a task restarts in a short outage");
		require(this.world.now() < outage.until + 5 * SECOND || this.shards.referee.haveAllRenewedSince(outage.until),
				"renewal does not resume within 5 s");
	}

	private List<Object> termsAndRuns() {
		List<ShardedReplica> replicas = this.shards.replicas();
		return List.of(replicas, this.shards.taskRuns,
				replicas.stream().map((replica) -> replica.process.election.currentTerm()).toList());
	}

	/** A leader needs to have watched for four renewals to see that three are missing. */
	private void requireNoGiftToTheSilent(LastingFault fault) {
		Table table = this.shards.replicas()
			.stream()
			.map((replica) -> replica.sharding.status().table())
			.filter(Objects::nonNull)
			.max(Comparator.comparingLong(Table::serial))
			.orElse(null);
		if (table == null || !fault.lasts()) {
			return;
		}
		Set<Integer> given = table.grants()
			.entrySet()
			.stream()
			.filter((grant) -> grant.getValue().owner().id().startsWith(fault.victims.get(0).name + "#"))
			.map(Map.Entry::getKey)
			.collect(Collectors.toSet());
		boolean watched = this.shards.replicas().stream().allMatch((replica) -> replica.process.clock() > 9 * SECOND);
		require(this.world.now() <= fault.from + 9 * SECOND || !watched || this.shardsOfCutOff == null
				|| this.shardsOfCutOff.containsAll(given), "a silent member is given a shard");
		this.shardsOfCutOff = given;
	}

	/**
	 * Has the leader step down, to see that an able replica succeeds it. One that keeps
	 * restarting or turning ready cannot know that it is not.
	 */
	void testSuccession() {
		Replica leader = this.simulation.referee.someLeader();
		List<Node> able = able();
		boolean undisturbed = this.faults.stream()
			.allMatch((fault) -> fault.kind != Kind.FLAPPING && fault.kind != Kind.CRASH_LOOP && !fault.kind.isOutage()
					&& fault.until > this.world.now() + 5 * SECOND);
		if (leader == null || !isWorkPromised() || !undisturbed
				|| able.stream().allMatch((node) -> node == leader.node)) {
			return;
		}
		leader.stepDown();
		this.world
			.after(3 * SECOND,
					() -> require(
							this.simulation.referee.someLeader() instanceof StarterReplica next
									&& next.shards.sharding.status().rank() == Rank.ABLE,
							"no able replica leads next"));
	}

	String whatIsUnwell() {
		List<Alert> alerts = Stream.of(Alert.values()).filter((alert) -> alert.holds(this.shards.replicas())).toList();
		return Stream
			.of(this.shards.whatIsIdle(), this.shards.whatIsUneven(),
					alerts.isEmpty() ? null : "a false alarm: " + alerts)
			.filter(Objects::nonNull)
			.findFirst()
			.orElse(null);
	}

	/** Comes before the first fault, and after the last. */
	void requireAllWell() {
		this.simulation.referee.check();
		Optional.ofNullable(whatIsUnwell()).ifPresent((unwell) -> fail("with no fault, " + unwell));
		this.shards.replicas()
			.forEach((replica) -> replica.tasks.running()
				.forEach((task) -> this.tasks.put(task, new Progress(this.world.now()))));
		this.beforeOutage = termsAndRuns();
		this.termsAtRest = this.shards.referee.grants();
		this.evenAt = this.world.now();
		this.accountedForAt = this.world.now();
	}

	private void require(boolean invariant, String violation) {
		if (!invariant) {
			fail(violation);
		}
	}

	private void fail(String violation) {
		this.world.fail(violation + ": under " + this.faults);
	}

	void addTo(Tally tally) {
		if (this.faults.size() == 1 && !this.faults.get(0).kind.isOutage()
				&& this.simulation.nodes.get(0).timings == Simulation.DEFAULTS) {
			tally.raise("s in the longest stop of a healthy task under " + this.faults.get(0),
					this.longestStop / SECOND);
		}
		tally.add("seeds in which only an alert is promised", isWorkPromised() ? 0 : 1);
	}

	private static final class Progress {

		private long ranAt;

		/** From when a stop counts against the promise. */
		private long dueAt;

		private boolean alerted;

		Progress(long now) {
			this.ranAt = now;
			this.dueAt = now;
		}

	}

}
