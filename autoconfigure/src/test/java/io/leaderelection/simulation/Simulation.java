package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;

import io.leaderelection.election.Timings;

/**
 * One election among two to seven replicas, wholly decided by a seed: a hundred seconds
 * of faults, then calm.
 */
public final class Simulation {

	private static final List<Timings> TIMINGS = List.of(timings(15, 10, 2000), timings(15, 10, 2000),
			timings(30, 25, 10_000), timings(6, 4, 1000));

	final World world;

	final Referee referee;

	final ApiServer server;

	final List<Node> nodes = new ArrayList<>();

	final boolean fastFailover;

	private Simulation(long seed, StringBuilder history) {
		this.world = new World(seed, history);
		this.referee = new Referee(this.world);
		this.server = new ApiServer(this.world, this.referee);
		this.fastFailover = this.world.chance(0.5);
		List<Timings> timings = this.world.chance(0.3) ? TIMINGS : List.of(this.world.pick(TIMINGS));
		// The documented bound: no clock is faster than another by lease / deadline.
		double fastest = timings.stream()
			.mapToDouble((each) -> 0.999 * each.leaseDuration() / each.renewDeadline())
			.min()
			.orElseThrow();
		double clientGoShare = this.world.chance(0.25) ? 0.4 : 0;
		for (long i = this.world.between(2, 7); i > 0; i--) {
			double rate = this.world.pick(List.of(1.0, (1 + fastest) / 2, fastest));
			this.nodes
				.add(new Node(this.world, "pod" + i, this.world.pick(timings), rate, this.world.chance(clientGoShare)));
		}
	}

	private static Timings timings(int lease, int deadline, int retryMillis) {
		return new Timings(lease * World.SECOND, deadline * World.SECOND, retryMillis * World.MILLI, 5 * World.SECOND);
	}

	/**
	 * Runs a seed, and throws an {@link AssertionError} with its history if it breaks an
	 * invariant.
	 */
	public static Outcome run(long seed) {
		try {
			return new Simulation(seed, null).play();
		}
		catch (RuntimeException ex) {
			throw new AssertionError("Seed " + seed + ": " + ex.getMessage() + "\n" + history(seed), ex);
		}
	}

	static String history(long seed) {
		StringBuilder history = new StringBuilder();
		Simulation simulation = new Simulation(seed, history);
		try {
			simulation.play();
		}
		catch (RuntimeException ex) {
			simulation.world.note("referee", "VIOLATION:", ex.getMessage());
		}
		return history.toString();
	}

	private Outcome play() {
		for (Node node : this.nodes) {
			this.world.note(node, "has lease seconds and clock rate",
					List.of(node.timings.leaseDurationSeconds(), node.clockRate));
			startContainer(node, 0);
		}
		this.world.after(World.SECOND, new Nemesis(this)::start);
		long bound = this.nodes.stream()
			.mapToLong((node) -> 2 * node.timings.leaseDuration() + node.timings.renewDeadline())
			.max()
			.orElseThrow();
		this.world.runUntil(World.CALM_AT + bound);
		this.referee.require(this.referee.check() == 1,
				"there is not exactly one leader, two lease durations and a renew deadline after the last fault");
		return new Outcome(this.referee.grants(), this.referee.overlapExcused());
	}

	private void startContainer(Node node, long bootTime) {
		String identity = node.startContainer();
		reportStatus(node);
		this.world.after(bootTime, () -> {
			node.replica = node.runsClientGo ? new ClientGoReplica(this, node, identity)
					: new StarterReplica(this, node, identity);
			this.world.note(identity, "starts", node.runsClientGo ? "as client-go" : "");
			node.replica.start();
		});
	}

	void kill(Replica replica) {
		if (replica.alive) {
			replica.alive = false;
			this.world.note(replica, "exits", "");
			replica.node.containerExited();
			reportStatus(replica.node);
			this.world.after(this.world.faultLength(),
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

	public record Outcome(int grants, boolean overlapExcused) {
	}

}
