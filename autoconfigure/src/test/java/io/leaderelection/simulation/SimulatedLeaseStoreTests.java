package io.leaderelection.simulation;

import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.LeaseStoreContract;

class SimulatedLeaseStoreTests extends LeaseStoreContract {

	@Override
	protected LeaseStore newStore() {
		Simulation simulation = new Simulation(3, Subject.ELECTION, null);
		Replica writer = new ClientGoReplica(simulation, simulation.nodes.get(0), "writer");
		return new SimulatedLeaseStore(simulation.server, writer, (request) -> ApiServer.Knowledge.NONE);
	}

}
