package io.leaderelection.simulation;

import java.util.function.Consumer;
import java.util.function.Function;

import io.leaderelection.election.kubernetes.ReservedReadings;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseRecords;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.simulation.ApiServer.Spec;

/**
 * The simulated API server as one replica sees it, with no network in between.
 */
final class SimulatedLeaseStore implements LeaseStore {

	private final ApiServer server;

	private final Replica replica;

	private final Function<Request, ApiServer.Knowledge> knownAtSend;

	SimulatedLeaseStore(ApiServer server, Replica replica, Function<Request, ApiServer.Knowledge> knownAtSend) {
		this.server = server;
		this.replica = replica;
		this.knownAtSend = knownAtSend;
	}

	@Override
	public Reply execute(Request request) {
		ApiServer.Knowledge known = this.knownAtSend.apply(request);
		return asRead(switch (request.kind()) {
			case READ, REHEARSE -> this.server.read();
			case ACQUIRE, RENEW ->
				write(request, known, this.replica.claim(request.signature().identity()), sign(request.signature()));
			case RELEASE, ANNOTATE -> write(request, known, this.replica.release(), null);
		});
	}

	private Reply write(Request request, ApiServer.Knowledge known, Spec spec, Signature signature) {
		ApiServer.Stored base = ApiServer.Stored.of(request.base());
		if (!this.replica.hasShards() || !this.replica.simulation.mixesVersions()) {
			return this.server.write(this.replica, known, base, spec, signature, request.notes());
		}
		ReservedReadings readings = ReservedReadings.of(request, this.replica.node.timings.leaseDurationSeconds());
		LeaseRecord own = readings.withShards();
		return this.server.write(this.replica, known, base,
				new Spec(own.holder(), own.durationSeconds(), spec.renewTime(), readings.withoutShards()),
				own.signature(), request.notes());
	}

	private Reply asRead(Reply reply) {
		if (this.replica.hasShards() || !(reply instanceof Observation seen) || seen.lease() == null) {
			return reply;
		}
		LeaseRecord lease = seen.lease();
		LeaseRecord shown = ApiServer.Stored.of(lease).spec().reserved();
		return (shown == null) ? seen
				: new Observation(seen.version(), LeaseRecords.of(shown.holder(), shown.durationSeconds(),
						shown.signature(), lease.notes(), lease.version(), lease.fingerprint(), lease.source()));
	}

	static boolean isWrite(Request request) {
		return request.kind() != Request.Kind.READ && request.kind() != Request.Kind.REHEARSE;
	}

	private Signature sign(Signature signature) {
		return this.replica.hasShards() ? signature.withShards(signature.container()) : signature;
	}

	@Override
	public Watch watch(long afterVersion, Consumer<Reply> listener) {
		return this.server.watch(afterVersion, (change) -> listener.accept(asRead(change)));
	}

}
