package io.leaderelection.simulation;

import io.leaderelection.election.rules.State;

/**
 * What one process has been told of its candidacy, kept apart from the code that is
 * judged by it.
 */
final class SimulatedCandidacy {

	private final StarterReplica process;

	private final CandidacyNemesis nemesis;

	private boolean withdrawn;

	private boolean sawLabel;

	SimulatedCandidacy(StarterReplica process) {
		this.process = process;
		this.nemesis = process.simulation.candidacy;
	}

	boolean needsLabel() {
		return this.nemesis != null && this.nemesis.usesLabel;
	}

	boolean isIn() {
		return !this.withdrawn && (this.sawLabel || !needsLabel());
	}

	void setWithdrawn(boolean withdrawn) {
		this.process.onThread(() -> {
			this.process.world.note(this.process, withdrawn ? "withdraws" : "stands", "");
			this.withdrawn = withdrawn;
			if (withdrawn) {
				this.process.election.candidacy().withdraw();
			}
			else {
				this.process.election.candidacy().stand();
			}
			check();
		});
	}

	/** The watch may lag, or be broken for a while. */
	void lookAtLabel() {
		if (needsLabel()) {
			World world = this.process.world;
			world.after(world.chance(0.2) ? world.faultLength() : this.process.node.latency(),
					() -> this.process.onThread(() -> {
						this.sawLabel = this.nemesis.hasLabel(this.process.node);
						world.note(this.process, "sees its label:", this.sawLabel);
						this.process.election.candidacy().seeLabel(this.sawLabel ? null : "no label");
						check();
					}));
		}
	}

	void check() {
		if (!isIn()) {
			ShardedReplica shards = this.process.shards;
			Referee referee = this.process.simulation.referee;
			referee.require(!this.process.election.isLeader(), "a replica that is no candidate leads");
			referee.require(shards == null || shards.sharding.owned().isEmpty(),
					"a replica that is no candidate owns a shard");
		}
	}

	/** For when the rules have taken every input. */
	void checkHandover(State state) {
		this.process.simulation.referee.require(isIn() || !(state instanceof State.Leading),
				"a replica that is no candidate keeps the Lease");
	}

	void workBegins() {
		this.process.simulation.referee.require(isIn(), "a replica that is no candidate begins work");
	}

}
