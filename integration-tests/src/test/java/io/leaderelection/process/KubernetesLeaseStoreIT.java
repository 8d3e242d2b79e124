package io.leaderelection.process;

import org.junit.jupiter.api.AutoClose;

import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.LeaseStoreContract;
import io.leaderelection.election.Timings;
import io.leaderelection.harness.Arena;
import io.leaderelection.kubernetes.KubernetesLeaseStore;
import io.leaderelection.kubernetes.ObjectName;
import io.leaderelection.transport.ApiClient;

class KubernetesLeaseStoreIT extends LeaseStoreContract {

	@AutoClose
	private Arena arena;

	@AutoClose
	private ApiClient api;

	@Override
	protected LeaseStore newStore() {
		this.arena = new Arena();
		this.api = new ApiClient(this.arena.admin.getConfiguration());
		return new KubernetesLeaseStore(this.api, new ObjectName(this.arena.namespace, Arena.LEASE),
				new Timings(60 * Timings.SECOND, 40 * Timings.SECOND, Timings.SECOND, Timings.SECOND));
	}

}
