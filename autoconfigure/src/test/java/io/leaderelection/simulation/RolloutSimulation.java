package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A healthy Deployment with {@code maxUnavailable: 0}, which is updated, perhaps with a
 * pause, and then scaled up.
 */
final class RolloutSimulation {

	private static final long SECOND = World.SECOND;

	/** The longest drain, and the writes of a move. */
	private static final long MOVE = 7 * SECOND;

	private static final long PRE_STOP_WAIT = 5 * SECOND;

	private final Simulation simulation;

	private final ShardSimulation shards;

	private final World world;

	private final Dice dice;

	/** Without that, a replica learns of its deletion after the pre-stop wait. */
	private final boolean watchesOwnPod;

	private int pods;

	private int shardsUpdated;

	private int moves;

	RolloutSimulation(Simulation simulation) {
		this.simulation = simulation;
		this.shards = simulation.shards;
		this.world = simulation.world;
		this.dice = this.world.split();
		this.watchesOwnPod = this.dice.chance(0.7);
		this.shards.count = (int) this.dice.between(1, this.dice.chance(0.1) ? 64 : 12);
		// Half of the first updates are from a release that reports no revision.
		this.shards.revision = (int) this.dice.between(0, 1);
		this.shards.hasState = simulation.fastFailover;
		for (long i = this.dice.between(1, 4); i > 0; i--) {
			addPod();
		}
	}

	private Node addPod() {
		Node pod = new Node(this.world, "pod" + ++this.pods, Simulation.DEFAULTS, 1, false);
		this.simulation.nodes.add(pod);
		return pod;
	}

	void play() {
		pass(this.dice.between(35 * SECOND, 37 * SECOND));
		update(this.dice.chance(0.3));
		update(false);
		startPod();
		requireEvenWithin(MOVE, "a scale-up waits");
	}

	private void update(boolean pauses) {
		this.shards.revision++;
		int termsBefore = this.shards.referee.grants();
		List<Node> old = new ArrayList<>(this.simulation.nodes);
		List<Node> deleted = List.copyOf(old);
		int pausesAt = pauses ? (int) this.dice.between(1, old.size()) : 0;
		while (!old.isEmpty() && this.world.violation() == null) {
			startPod();
			if (old.size() == pausesAt) {
				requireEvenWithin(32 * SECOND + MOVE, "a paused update stays uneven");
			}
			// Until the kubelet's next probe, which may come at once.
			pass(this.dice.chance(0.3) ? 0 : this.dice.between(0, 10 * SECOND));
			Node leaver = this.dice.pick(old);
			old.remove(leaver);
			delete(leaver);
		}
		pass(PRE_STOP_WAIT + MOVE);
		if (this.world.violation() != null) {
			return;
		}
		this.simulation.referee.require(deleted.stream().noneMatch((pod) -> pod.replica.alive), "an old pod stays");
		this.simulation.nodes.removeAll(deleted);
		require(this.shards::whatIsIdle, "after an update");
		require(this.shards::whatIsUneven, "after an update");
		if (!pauses) {
			int terms = this.shards.referee.grants() - termsBefore;
			this.simulation.referee.require(terms == this.shards.count, "an update moves a shard twice");
			this.moves += terms;
			this.shardsUpdated += this.shards.count;
		}
	}

	/** Returns when it is ready. Its runners may take longer than a newcomer waits. */
	private void startPod() {
		Node pod = addPod();
		long boot = this.dice.between(SECOND, 15 * SECOND);
		long runners = this.dice.between(0, (this.dice.chance(0.2) ? 40 : 1) * SECOND);
		pod.beUnreadyUntil(this.world.now() + boot + runners);
		pod.lag = this.dice.chance(0.5) ? this.dice.between(0, 300 * World.MILLI) : 0;
		this.simulation.startContainer(pod, boot);
		pass(boot + runners);
		long readyBy = this.world.now() + 5 * SECOND;
		while (this.world.violation() == null && !((StarterReplica) pod.replica).shards.passesReadinessProbe()) {
			this.simulation.referee.require(this.world.now() < readyBy, "a new pod stays unready");
			pass(World.MILLI);
		}
		pod.lag = 0;
	}

	private void delete(Node pod) {
		StarterReplica replica = (StarterReplica) pod.replica;
		pod.restartDelay = () -> Long.MAX_VALUE / 2;
		replica.onThread(() -> replica.shards.workload.startDeafJob(this.dice.between(0, 4 * SECOND)));
		if (this.watchesOwnPod) {
			replica.terminate(PRE_STOP_WAIT);
		}
		else {
			this.world.after(PRE_STOP_WAIT, replica::shutDown);
		}
	}

	private void requireEvenWithin(long time, String violation) {
		pass(time);
		require(this.shards::whatIsUneven, violation);
	}

	private void require(Supplier<String> whatIsWrong, String violation) {
		String wrong = whatIsWrong.get();
		this.simulation.referee.require(wrong == null, violation + ": " + wrong);
	}

	private void pass(long time) {
		this.world.runUntil(this.world.now() + time);
	}

	void addTo(Tally tally) {
		tally.add("shards in updates without a pause", this.shardsUpdated);
		tally.add("moves in those updates", this.moves);
	}

}
