package io.leaderelection.simulation;

import java.util.Map;

import io.leaderelection.election.rules.Signature;

/**
 * A holder's write to its Lease. An excuse for that holder ends when it would have halted
 * without another.
 *
 * @param misnamed whether it names a container whose exit will pass for the writer's
 */
record Write(Replica writer, long version, long at, boolean misnamed) {

	static Write of(Replica writer, long version, Signature signature) {
		return new Write(writer, version, writer.world.now(), writer instanceof StarterReplica starter
				&& signature != null && starter.isMisnamedBy(signature.container()));
	}

	boolean isBeforeHalt() {
		Node node = this.writer.node;
		return this.writer.world.now() <= this.at + node.haltsAfter() / node.clockRate + World.MILLI;
	}

	/**
	 * Whether a clock that is too fast for the promise has let another write since.
	 * @param latestWrites when each node last made a write that can end a holder
	 */
	boolean isOutrun(Map<Node, Long> latestWrites) {
		Node own = this.writer.node;
		double tooFast = own.clockRate * own.timings.leaseDuration() / own.haltsAfter();
		return isBeforeHalt() && latestWrites.entrySet()
			.stream()
			.anyMatch((other) -> other.getKey().clockRate > tooFast && other.getValue() > this.at);
	}

}
