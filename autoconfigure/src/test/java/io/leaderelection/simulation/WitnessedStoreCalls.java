package io.leaderelection.simulation;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;

/**
 * The election's calls, with a record of what the replica knew when it made each.
 */
final class WitnessedStoreCalls extends SimulatedStoreCalls {

	private final StarterReplica replica;

	/** By signature, which stays when a request gets its notes. */
	private final Map<Signature, ApiServer.Knowledge> knownAtSend = new IdentityHashMap<>();

	private final LeaseStore store;

	private final Witness witness = new Witness();

	private int writesAnswered;

	WitnessedStoreCalls(StarterReplica replica) {
		super(replica);
		this.replica = replica;
		this.store = new SimulatedLeaseStore(replica.simulation.server, replica,
				(request) -> this.knownAtSend.remove(request.signature()));
	}

	@Override
	public void execute(Request request, Function<Request, Reply> store, Consumer<Reply> listener) {
		if (!this.replica.alive) {
			return;
		}
		this.replica.simulation.referee.require(request.kind() != Request.Kind.RELEASE || !this.replica.isWorking(),
				"a replica releases while its work runs");
		this.knownAtSend.put(request.signature(), this.witness.known());
		int writesAtSend = this.writesAnswered;
		super.execute(request, store.andThen((reply) -> noteLanding(request, reply)), (reply) -> {
			if (reply instanceof Failure failure) {
				this.replica.world.note(this.replica, request.kind() + " got", failure.message());
			}
			boolean wanted = request.kind() != Request.Kind.REHEARSE && this.replica.clock() < request.deadline()
					&& writesAtSend == this.writesAnswered;
			this.witness.arrived(reply, () -> wanted);
			this.writesAnswered += (request.kind() != Request.Kind.READ && reply instanceof Observation) ? 1 : 0;
			listener.accept(reply);
		});
	}

	private Reply noteLanding(Request request, Reply reply) {
		if (reply instanceof Observation) {
			this.replica.landed(request);
		}
		return reply;
	}

	@Override
	void arrived(SimulatedWatch<?> source, Object update) {
		if (source != null) {
			this.witness.arrived((Reply) update, () -> source == watch());
		}
	}

	LeaseStore store() {
		return this.store;
	}

	Witness witness() {
		return this.witness;
	}

}
