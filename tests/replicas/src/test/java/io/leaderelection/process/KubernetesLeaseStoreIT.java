package io.leaderelection.process;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.leaderelection.election.kubernetes.KubernetesLeaseStore;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.Connector;
import io.leaderelection.election.kubernetes.http.LentConfig;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.LeaseStoreContract;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.harness.Arena;
import org.junit.jupiter.api.AutoClose;

class KubernetesLeaseStoreIT extends LeaseStoreContract {

	@AutoClose
	private Arena arena;

	@AutoClose
	private ApiClient api;

	@Override
	protected LeaseStore newStore() {
		this.arena = new Arena();
		this.api = new ApiClient(new Connector(LentConfig.of(KubernetesClient.class, this.arena.admin)));
		return new KubernetesLeaseStore(this.api, new ObjectName(this.arena.namespace, Arena.LEASE),
				new Timings(60 * Timings.SECOND, 40 * Timings.SECOND, Timings.SECOND, Timings.SECOND));
	}

}
