package io.leaderelection.simulation;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Withdraws replicas and relabels their pods, beside all other faults. From the calm on,
 * all are candidates but for at most one.
 */
final class CandidacyNemesis {

	private final Simulation simulation;

	private final World world;

	private final Dice dice;

	final boolean usesLabel;

	private final Set<Node> unlabelled = new HashSet<>();

	private final long meanGap;

	private int withdrawals;

	CandidacyNemesis(Simulation simulation) {
		this.simulation = simulation;
		this.world = simulation.world;
		this.dice = this.world.split();
		this.usesLabel = this.dice.chance(0.6);
		this.meanGap = this.dice.pick(List.of(300L, 3000L, 8000L)) * World.MILLI;
	}

	void start() {
		this.simulation.nodes.stream().filter((node) -> this.dice.chance(0.3)).forEach(this.unlabelled::add);
		this.world.after(0, this::act);
		this.world.after(this.world.calmAt, this::calm);
	}

	private void act() {
		if (this.world.isCalm()) {
			return;
		}
		Replica leader = this.simulation.referee.someLeader();
		Node node = (leader != null && this.dice.chance(0.3)) ? leader.node : this.dice.pick(this.simulation.nodes);
		if (this.dice.chance(0.1)) {
			// A promotion, which may leave no candidate.
			this.simulation.nodes.forEach((each) -> set(each, !isIn(each)));
		}
		else if (isIn(node)) {
			set(node, false);
			// Often back within the drain, or before the rules have heard of it.
			this.world.after(this.dice.chance(0.2) ? 0 : this.world.faultLength(this.dice), () -> {
				if (!this.world.isCalm()) {
					set(node, true);
				}
			});
		}
		else {
			set(node, true);
		}
		this.world.after(this.dice.between(0, 2 * this.meanGap), this::act);
	}

	private void calm() {
		Node leftOut = this.dice.chance(0.5) ? this.dice.pick(this.simulation.nodes) : null;
		this.simulation.nodes.forEach((node) -> set(node, node != leftOut));
	}

	private boolean isIn(Node node) {
		return node.replica instanceof StarterReplica starter && starter.candidacy.isIn();
	}

	private void set(Node node, boolean in) {
		this.withdrawals += in ? 0 : 1;
		boolean byLabel = this.usesLabel && this.dice.chance(0.5);
		if (in) {
			this.unlabelled.remove(node);
		}
		else if (byLabel) {
			this.unlabelled.add(node);
		}
		if (node.replica instanceof StarterReplica starter) {
			starter.candidacy.lookAtLabel();
			if (in || !byLabel) {
				starter.candidacy.setWithdrawn(!in);
			}
		}
	}

	boolean hasLabel(Node node) {
		return !this.unlabelled.contains(node);
	}

	void addTo(Tally tally) {
		tally.add("withdrawals", this.withdrawals);
	}

}
