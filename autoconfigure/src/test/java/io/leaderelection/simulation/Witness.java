package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;

/**
 * What a replica has surely seen of the Lease. The documented exceptions are for replicas
 * that could not know better, and this tells them from those that could.
 */
final class Witness {

	private final List<Arrival> arrivals = new ArrayList<>();

	private ApiServer.Knowledge known = ApiServer.Knowledge.NONE;

	private long highestVersion;

	/**
	 * Notes an observation, which counts if it is still wanted once the loop has taken
	 * it.
	 */
	void arrived(Reply reply, BooleanSupplier wanted) {
		if (reply instanceof Observation seen && seen.version() >= this.highestVersion) {
			this.highestVersion = seen.version();
			if (seen.lease() != null) {
				this.arrivals.add(new Arrival(ApiServer.Stored.of(seen.lease()), wanted));
			}
		}
	}

	void allTaken() {
		for (Arrival arrival : this.arrivals) {
			if (arrival.wanted().getAsBoolean()) {
				this.known = this.known.with(arrival.lease());
			}
		}
		this.arrivals.clear();
	}

	ApiServer.Knowledge known() {
		return this.known;
	}

	private record Arrival(ApiServer.Stored lease, BooleanSupplier wanted) {
	}

}
