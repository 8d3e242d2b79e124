package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Injects faults until the calm. Each seed draws its own subset of kinds, so that rare
 * combinations come up.
 */
final class Nemesis {

	private final Simulation simulation;

	private final World world;

	private final List<Fault> faults = new ArrayList<>();

	private final long meanGap;

	Nemesis(Simulation simulation) {
		this.simulation = simulation;
		this.world = simulation.world;
		this.meanGap = this.world.pick(List.of(1L, 3L, 8L)) * World.SECOND;
		for (Fault fault : Fault.values()) {
			if (this.world.chance(0.4)) {
				this.faults.add(fault);
			}
		}
	}

	void start() {
		if (!this.faults.isEmpty() && !this.world.isCalm()) {
			Replica leader = this.simulation.referee.someLeader();
			Node node = (leader != null && this.world.chance(0.6)) ? leader.node
					: this.world.pick(this.simulation.nodes);
			inject(this.world.pick(this.faults), node, this.world.faultLength());
			this.world.after(this.world.between(0, 2 * this.meanGap), this::start);
		}
	}

	private void inject(Fault fault, Node node, long length) {
		long until = this.world.now() + length;
		this.world.note(node, "<< " + fault + ", ms:", length / World.MILLI);
		switch (fault) {
			case REQUESTS_DROPPED -> node.requestsDroppedUntil = until;
			case REPLIES_DROPPED -> node.repliesDroppedUntil = until;
			case FLAKY -> node.flakyUntil = until;
			case ALL_FLAKY -> this.simulation.nodes.forEach((each) -> each.flakyUntil = until);
			case PAUSE -> node.replica.pausedUntil = until;
			case CRASH -> this.simulation.kill(node.replica);
			case SHUT_DOWN -> node.replica.shutDown();
			case STEP_DOWN -> node.replica.stepDown();
			case WALL_CLOCK_JUMP -> node.wallOffset += this.world.between(-60 * World.SECOND, 60 * World.SECOND);
			// client-go takes an unchanging renewTime for a dead holder.
			case WALL_CLOCK_STUCK ->
				node.wallStuckUntil = this.simulation.hasClientGo() ? 0 : Math.max(until, node.wallStuckUntil);
			case WATCH_LAGS -> withWatch(node, (watch) -> watch.lag(length));
			case WATCH_SILENT -> withWatch(node, SimulatedWatch::close);
			case WATCH_BREAKS -> withWatch(node, SimulatedWatch::breakOff);
			case KUBELET_SILENT -> node.kubeletSilentUntil = until;
			case SIDECAR_EXITS, CONTAINER_STATUS_UNKNOWN -> {
				node.misleadingExit(fault == Fault.SIDECAR_EXITS);
				this.simulation.reportStatus(node);
			}
			case LEASE_DELETED -> this.simulation.server.delete();
			default -> edit(fault, this.simulation.server.stored(), this.world.pick(this.simulation.nodes).replica);
		}
	}

	private void withWatch(Node node, Consumer<SimulatedWatch> action) {
		if (node.replica instanceof StarterReplica starter && starter.watch() != null) {
			action.accept(starter.watch());
		}
	}

	private void edit(Fault fault, ApiServer.Stored lease, Replica other) {
		if (lease == null) {
			this.simulation.server.store("someone", new ApiServer.Spec("", 0, 0), null);
			return;
		}
		ApiServer.Spec old = lease.spec();
		ApiServer.Spec spec = switch (fault) {
			case SPEC_BLANKED -> new ApiServer.Spec("", 0, 0);
			case HOLDER_CLEARED -> new ApiServer.Spec("", old.duration(), old.renewTime());
			case HOLDER_RENAMED -> new ApiServer.Spec(this.world.chance(0.3) ? "stranger" : other.identity,
					old.duration(), old.renewTime());
			case DURATION_SHORTENED ->
				new ApiServer.Spec(this.world.chance(0.5) ? "" : old.holder(), 1, old.renewTime());
			default -> old;
		};
		long version = this.simulation.server.store("someone", spec, lease.signature()).version();
		boolean renamed = fault == Fault.HOLDER_RENAMED && !spec.holder().equals(old.holder());
		boolean passesForOwnWrite = ((other instanceof ClientGoReplica || this.simulation.referee.hasTerm(other))
				&& spec.holder().equals(other.identity))
				|| (lease.signature() != null && lease.signature().identity().equals(spec.holder()));
		if (fault == Fault.DURATION_SHORTENED || (renamed && (passesForOwnWrite || old.holder().isEmpty()))) {
			this.simulation.referee.excuseEarlierWriters(version, "an edit forged a record that frees the Lease early");
		}
	}

	private enum Fault {

		REQUESTS_DROPPED, REPLIES_DROPPED, FLAKY, ALL_FLAKY, PAUSE, CRASH, SHUT_DOWN, STEP_DOWN, WALL_CLOCK_JUMP,
		WALL_CLOCK_STUCK, WATCH_LAGS, WATCH_SILENT, WATCH_BREAKS, KUBELET_SILENT, SIDECAR_EXITS,
		CONTAINER_STATUS_UNKNOWN, LEASE_DELETED, LEASE_ANNOTATED, SPEC_BLANKED, HOLDER_CLEARED, HOLDER_RENAMED,
		DURATION_SHORTENED

	}

}
