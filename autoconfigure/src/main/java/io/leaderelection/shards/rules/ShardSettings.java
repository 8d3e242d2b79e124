package io.leaderelection.shards.rules;

import java.util.Set;

import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.Timings;

/**
 * How a replica takes part in shards.
 *
 * @param election its settings in the election, whose timings a member Lease has too
 * @param count the count that it wants
 * @param alone whether the election is off, so that it plans whatever its role
 * @param revision equal for pods of one template, which tells an update from a scale-up
 */
public record ShardSettings(ElectionSettings election, int count, boolean alone, String revision) {

	public Timings timings() {
		return this.election.timings();
	}

	/** A member has one term. Losing it ends the process only if work will not stop. */
	ElectionSettings of(Member member) {
		return new ElectionSettings(member.id(), this.election.lease(), this.election.route(), timings(),
				this.election.afterLoss().halts() ? ElectionSettings.AfterLoss.EXIT : ElectionSettings.AfterLoss.RETIRE,
				Set.of(), this.election.address(), this.election.secret());
	}

}
