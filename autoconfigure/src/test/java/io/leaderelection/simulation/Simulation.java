package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.Timings;

/**
 * One election among two to seven replicas, wholly decided by a seed: a minute or two of
 * faults, then calm.
 */
public final class Simulation {

	static final Timings DEFAULTS = timings(15, 10, 2000);

	static final Timings LONG = timings(150, 120, 2000);

	private static final List<Timings> TIMINGS = List.of(DEFAULTS, DEFAULTS, timings(30, 25, 10_000),
			timings(6, 4, 1000));

	final World world;

	final Referee referee;

	final ApiServer server;

	final List<Node> nodes = new ArrayList<>();

	boolean fastFailover;

	/** Whether work starts at random, some of which is slow to stop. */
	boolean hasRandomWork = true;

	/** What each process draws its setting from. */
	List<AfterLoss> afterLosses = List.of(AfterLoss.EXIT, AfterLoss.EXIT, AfterLoss.RECOVER, AfterLoss.RECOVER,
			AfterLoss.REJOIN, AfterLoss.RETIRE);

	/** Runs once, just before the next process starts. */
	Runnable onNextStart;

	final Profile profile;

	/** Present in one seed of seven, since it makes a seed slower. */
	final ScheduleAudit schedule;

	/** Absent in a run with no shards. */
	final ShardSimulation shards;

	private int halts;

	private int scheduledRuns;

	/** Absent unless that is the subject. */
	AvailabilitySimulation availability;

	/** Absent unless that is the subject. */
	private RolloutSimulation rollout;

	/** Absent unless that is the subject. */
	CandidacyNemesis candidacy;

	Simulation(long seed, Subject subject, StringBuilder history) {
		this(seed, Profile.of(seed, subject), subject != Subject.ELECTION && subject != Subject.CANDIDACY, history);
		if (subject == Subject.AVAILABILITY) {
			this.availability = new AvailabilitySimulation(this);
		}
		else if (subject == Subject.ROLLOUT) {
			this.rollout = new RolloutSimulation(this);
		}
		else {
			drawNodes();
		}
		if (subject == Subject.CANDIDACY || subject == Subject.CANDIDACY_WITH_SHARDS) {
			this.candidacy = new CandidacyNemesis(this);
			this.candidacy.start();
		}
	}

	/** Creates a cluster with no node. */
	Simulation(long seed, Profile profile, boolean withShards, StringBuilder history) {
		this.world = new World(seed, ((profile == Profile.LASTING) ? 0 : withShards ? 65 : 100) * World.SECOND,
				history);
		this.profile = profile;
		this.referee = new Referee(this.world, this.profile);
		this.server = new ApiServer(this.world, this.referee);
		this.fastFailover = this.world.chance(0.5);
		this.schedule = (seed % 7 == 0 && !withShards) ? new ScheduleAudit(this) : null;
		this.shards = withShards ? new ShardSimulation(this, seed) : null;
	}

	private void drawNodes() {
		List<Timings> timings = this.world.chance(0.3) ? TIMINGS
				: List.of(this.world.chance(0.04) ? LONG : this.world.pick(TIMINGS));
		// The documented bounds on how much faster one clock may run than another.
		boolean boundForWork = this.world.chance(0.7);
		double fastest = timings.stream()
			.mapToDouble((each) -> 0.999 * each.leaseDuration()
					/ (boundForWork ? Node.haltsAfter(each) : each.renewDeadline()))
			.min()
			.orElseThrow();
		double clientGoShare = (this.profile != Profile.HEALTHY && this.shards == null && this.world.chance(0.25)) ? 0.4
				: 0;
		// Every member watches every other, so the cost of a seed grows with the square.
		for (long i = this.world.between(2, (this.shards == null || this.world.chance(0.15)) ? 7 : 4); i > 0; i--) {
			double rate = this.world.pick(List.of(1.0, (1 + fastest) / 2, fastest));
			this.nodes
				.add(new Node(this.world, "pod" + i, this.world.pick(timings), rate, this.world.chance(clientGoShare)));
		}
	}

	static Timings timings(int lease, int deadline, int retryMillis) {
		return new Timings(lease * World.SECOND, deadline * World.SECOND, retryMillis * World.MILLI, 5 * World.SECOND);
	}

	/** Runs a seed, and returns the invariant that it breaks, or {@code null}. */
	public static String violation(long seed, String subject) {
		Simulation simulation = new Simulation(seed, Subject.valueOf(subject), null);
		simulation.play();
		return simulation.world.violation();
	}

	/** Runs a seed, and throws its history if it breaks an invariant. */
	static Simulation check(long seed, Subject subject) {
		Simulation simulation = new Simulation(seed, subject, null);
		simulation.play();
		if (simulation.world.violation() != null) {
			throw new AssertionError(
					"Seed " + seed + ": " + simulation.world.violation() + "\n" + history(seed, subject));
		}
		return simulation;
	}

	static String history(long seed, Subject subject) {
		StringBuilder history = new StringBuilder();
		new Simulation(seed, subject, history).play();
		return history.toString();
	}

	private void play() {
		for (Node node : this.nodes) {
			this.world.note(node, "has lease seconds and clock rate",
					List.of(node.timings.leaseDurationSeconds(), node.clockRate));
			startContainer(node, 0);
		}
		if (this.availability != null) {
			this.availability.play();
			return;
		}
		if (this.rollout != null) {
			this.rollout.play();
			return;
		}
		this.world.after(World.SECOND, new Nemesis(this)::start);
		long leaderBound = longest((timings) -> 2 * timings.leaseDuration() + timings.renewDeadline());
		if (this.shards != null) {
			this.world.after(2 * World.SECOND, new ShardNemesis(this)::start);
			settleShards(leaderBound);
		}
		else {
			this.world.runUntil(this.world.calmAt + leaderBound);
			requireOneLeader();
			this.scheduledRuns = (this.schedule != null) ? this.schedule.close() : 0;
		}
	}

	/** Ends as soon as all has been well for a few seconds. */
	private void settleShards(long leaderBound) {
		long leaderDue = this.world.calmAt + leaderBound + (mixesVersions() ? 3 * longest(Timings::leaseDuration) : 0);
		// A new leader may have to wait out members that it never saw.
		long workDue = leaderDue + leaderBound / 2;
		// A member that has failed may have to wait for its trial.
		long spreadDue = workDue + 620 * World.SECOND;
		this.world.runUntil(this.world.calmAt);
		long ranAt = 0;
		for (int settledFor = 0; settledFor < 3 && this.world.violation() == null;) {
			this.world.runUntil(this.world.now() + World.SECOND);
			if (this.world.now() >= leaderDue) {
				requireOneLeader();
			}
			String idle = (this.referee.check() == 1) ? this.shards.whatIsIdle() : "nobody leads";
			String unsettled = (idle != null) ? idle : this.shards.whatIsUneven();
			ranAt = (idle == null) ? this.world.now() : ranAt;
			// Shards may still move, which takes a moment.
			this.referee.require(this.world.now() < Math.max(workDue, ranAt + leaderBound / 2), idle);
			this.referee.require(unsettled == null || this.world.now() < spreadDue, unsettled);
			settledFor = (unsettled == null) ? settledFor + 1 : 0;
		}
	}

	private void requireOneLeader() {
		this.referee.require(this.referee.check() == 1,
				"there is not exactly one leader, two lease durations and a renew deadline after the last fault");
	}

	private long longest(ToLongFunction<Timings> time) {
		return this.nodes.stream().map((node) -> node.timings).mapToLong(time).max().orElseThrow();
	}

	Tally tally() {
		Tally tally = new Tally();
		tally.add("seeds", 1);
		tally.add("halts", this.halts);
		this.referee.addTo(tally);
		Optional.ofNullable(this.candidacy).ifPresent((each) -> each.addTo(tally));
		if (this.shards != null) {
			this.shards.addTo(tally);
			Optional.ofNullable(this.availability).ifPresent((each) -> each.addTo(tally));
			Optional.ofNullable(this.rollout).ifPresent((each) -> each.addTo(tally));
		}
		else {
			tally.add("scheduled runs", this.scheduledRuns);
		}
		return tally;
	}

	void startContainer(Node node, long bootTime) {
		String identity = node.startContainer();
		reportStatus(node);
		this.world.after(bootTime, () -> {
			Optional.ofNullable(this.onNextStart).ifPresent(Runnable::run);
			this.onNextStart = null;
			node.replica = node.runsClientGo ? new ClientGoReplica(this, node, identity)
					: new StarterReplica(this, node, identity);
			this.world.note(identity, "starts", node.runsClientGo ? "as client-go" : "");
			node.replica.start();
			if (this.world.now() < node.crashesUntil) {
				Replica doomed = node.replica;
				this.world.after(Math.min(node.life, node.crashesUntil - this.world.now()), () -> kill(doomed));
			}
		});
	}

	/**
	 * Takes the API server away.
	 * @param silently whether connections die, or are refused
	 */
	void outage(long until, boolean silently) {
		for (Node node : this.nodes) {
			if (silently) {
				node.cutOffUntil(Math.max(until, node.repliesDroppedUntil));
			}
			else {
				node.refusedUntil = until;
			}
			if (node.replica instanceof StarterReplica starter) {
				starter.watches().forEach(silently ? SimulatedWatch::close : SimulatedWatch::breakOff);
			}
		}
	}

	/** Kills a node's process now, and each of its successors after a short life. */
	void crashLoop(Node node, long life, long until) {
		node.life = life;
		node.crashesUntil = until;
		kill(node.replica);
	}

	void halted(Replica replica) {
		this.halts++;
		kill(replica);
	}

	void kill(Replica replica) {
		if (replica.alive) {
			replica.alive = false;
			this.world.note(replica, "exits", "");
			replica.node.containerExited();
			reportStatus(replica.node);
			this.world.after(replica.node.restartDelay.getAsLong(),
					() -> startContainer(replica.node, this.world.between(World.MILLI, 2 * World.SECOND)));
		}
	}

	void reportStatus(Node node) {
		this.world.after(this.world.between(100, 600) * World.MILLI, () -> {
			if (this.world.now() < node.kubeletSilentUntil) {
				this.world.after(node.kubeletSilentUntil - this.world.now(), () -> reportStatus(node));
				return;
			}
			node.report();
			for (Node each : this.nodes) {
				if (each.replica instanceof StarterReplica starter) {
					starter.podChanged(node);
				}
			}
		});
	}

	Node node(String name) {
		return this.nodes.stream().filter((node) -> node.name.equals(name)).findAny().orElseThrow();
	}

	boolean hasClientGo() {
		return this.nodes.stream().anyMatch((node) -> node.runsClientGo);
	}

	boolean mixesVersions() {
		return this.shards != null && this.shards.mixesVersions;
	}

}
