package io.leaderelection.simulation;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.shards.rules.ShardUpdate;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A simulation whose faults a test chooses. Unlike a seed, it tells the same story after
 * the rules have changed.
 */
final class Script {

	final Simulation simulation;

	private final StringBuilder history = new StringBuilder();

	/**
	 * Creates a cluster with no node.
	 * @param shards their count, or 0 for none
	 */
	Script(int shards) {
		this.simulation = new Simulation(1, Profile.TAMPERED, shards > 0, this.history);
		this.simulation.fastFailover = false;
		this.simulation.afterLosses = List.of(AfterLoss.EXIT);
		if (shards > 0) {
			this.simulation.shards.count = shards;
		}
	}

	Node start(String name) {
		return start(name, Simulation.DEFAULTS, 1);
	}

	/** Adds a node, whose container is not restarted. */
	Node start(String name, Timings timings, double clockRate) {
		Node node = new Node(this.simulation.world, name, timings, clockRate, false);
		node.restartDelay = () -> Long.MAX_VALUE / 2;
		this.simulation.nodes.add(node);
		this.simulation.startContainer(node, 0);
		return node;
	}

	/** Lets time pass, in which no invariant may break. */
	void run(double seconds) {
		this.simulation.world.runUntil(in(seconds));
		assertThat(this.simulation.world.violation()).as(this.history::toString).isNull();
	}

	/** Lets time pass until the next step of the story has happened, as it must. */
	void await(String step, BooleanSupplier hasHappened) {
		long deadline = in(60);
		while (!hasHappened.getAsBoolean()) {
			assertThat(this.simulation.world.now()).as(() -> "Never: " + step + "\n" + this.history)
				.isLessThan(deadline);
			run(0.001);
		}
	}

	/** Acts as the next write to a table or member Lease lands, before it is answered. */
	void awaitWrite(int place, Runnable asItLands) {
		ShardServer server = this.simulation.shards.server;
		AtomicBoolean landed = new AtomicBoolean();
		LeaseStore.Watch watch = server.watch(server.version(), (update) -> {
			if (update instanceof ShardUpdate.Changed changed && changed.place() == place && !landed.getAndSet(true)) {
				asItLands.run();
			}
		});
		await("a write to the Lease " + place, landed::get);
		watch.close();
	}

	long in(double seconds) {
		return this.simulation.world.now() + (long) (seconds * World.SECOND);
	}

	/** Starts the leader's or a shard's work, which outlasts the script. */
	void startDeafJob(Node node) {
		StarterReplica replica = (StarterReplica) node.replica;
		if (replica.hasShards()) {
			replica.shards.workload.startDeafJob(1000 * World.SECOND);
		}
		else {
			replica.startDeafJob(1000 * World.SECOND);
		}
	}

	Set<Limit> limitsMet() {
		return this.simulation.referee.limitsMet();
	}

}
