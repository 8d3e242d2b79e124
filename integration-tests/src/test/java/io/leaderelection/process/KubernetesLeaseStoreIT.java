package io.leaderelection.process;

import io.leaderelection.harness.Arena;
import io.leaderelection.protocol.lease.LeaseStore;
import io.leaderelection.protocol.lease.LeaseStoreContract;
import io.leaderelection.protocol.lease.Timings;
import io.leaderelection.store.kubernetes.KubernetesLeaseStore;
import io.leaderelection.store.kubernetes.ObjectName;
import io.leaderelection.store.kubernetes.http.ApiClient;
import io.leaderelection.store.kubernetes.http.LentConfig;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.junit.jupiter.api.AutoClose;

class KubernetesLeaseStoreIT extends LeaseStoreContract {

	@AutoClose
	private Arena arena;

	@AutoClose
	private ApiClient api;

	@Override
	protected LeaseStore newStore() {
		this.arena = new Arena();
		this.api = new ApiClient(LentConfig.of(KubernetesClient.class, this.arena.admin));
		return new KubernetesLeaseStore(this.api, new ObjectName(this.arena.namespace, Arena.LEASE),
				new Timings(60 * Timings.SECOND, 40 * Timings.SECOND, Timings.SECOND, Timings.SECOND));
	}

}
