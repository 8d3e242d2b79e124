package io.leaderelection.election.memory;

import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.LeaseStoreContract;

class MemoryLeaseStoreTests extends LeaseStoreContract {

	@Override
	protected LeaseStore newStore() {
		return new MemoryLeaseStore();
	}

}
