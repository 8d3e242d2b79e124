package io.leaderelection.runtime;

import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.LeaseStoreContract;

class MemoryLeaseStoreTests extends LeaseStoreContract {

	@Override
	protected LeaseStore newStore() {
		return new MemoryLeaseStore();
	}

}
