package io.leaderelection.autoconfigure;

import java.nio.file.Path;
import java.util.Optional;

import io.fabric8.kubernetes.client.Config;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.election.LeaseStore;
import io.leaderelection.kubernetes.KubernetesLeaseStore;
import io.leaderelection.kubernetes.LeaseEvents;
import io.leaderelection.kubernetes.ObjectName;
import io.leaderelection.pod.LeaderPodWatch;
import io.leaderelection.pod.OwnContainer;
import io.leaderelection.pod.PodMarker;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.ElectionLog;
import io.leaderelection.runtime.ElectionSettings;
import io.leaderelection.runtime.WarmUp;
import io.leaderelection.transport.ApiClient;

/**
 * The election on a Lease, with the features that write to or watch pods.
 */
final class KubernetesBackend implements ElectionBackend {

	private static final Logger logger = LoggerFactory.getLogger(KubernetesBackend.class);

	private final ElectionPlan plan;

	private final Config config;

	private final ElectionSettings settings;

	private final ApiClient leaseApi;

	/** Apart, so that the Lease's pool has one connection and a retry gets a new one. */
	private final ApiClient sideApi;

	private final KubernetesLeaseStore store;

	private final @Nullable PodMarker marker;

	KubernetesBackend(ElectionPlan plan, Connection connection) {
		Config config = connection.config();
		this.plan = plan;
		this.config = config;
		ObjectName lease = plan.lease(config);
		this.settings = plan.settings(lease);
		this.leaseApi = connection.newClient();
		this.sideApi = connection.newClient();
		this.store = new KubernetesLeaseStore(this.leaseApi, lease, this.settings.timings());
		Integer deletionCost = plan.properties().pod().deletionCost();
		this.marker = (plan.podLabel() != null || deletionCost != null)
				? new PodMarker(this.sideApi, plan.requiredPod(config), lease, plan.podLabel(), deletionCost) : null;
	}

	@Override
	public void attach(Election election) {
		String identity = this.settings.identity();
		logger.info("Standing for {} as {} at {}", this.settings.lease(), identity, this.config.getMasterUrl());
		election.addObserver(new ElectionLog(this.settings, election::now, this.store.permissionsAdvice()));
		if (this.marker != null) {
			election.addObserver(this.marker);
		}
		if (this.plan.properties().fastFailover()) {
			OwnContainer own = this.plan.pod(this.config)
				.flatMap((pod) -> OwnContainer.find(pod, Path.of("/proc/self/mountinfo")))
				.orElse(null);
			election.addObserver(new LeaderPodWatch(this.sideApi, identity, own));
		}
		election.addObserver(new LeaseEvents(this.sideApi, this.store, identity));
		election.addObserver(new WarmUp(this.settings));
		if (this.plan.risksOverlapWithSpringCloud()) {
			logger
				.warn("Spring Cloud Kubernetes' ConfigMap elector is switched off in favour of a Lease. A replica that still runs it does not see the Lease, "
						+ "so a rolling upgrade from one has two leaders. Set leader-election.migrate-from-config-map to true for that upgrade, or to false if none is left");
		}
	}

	Config config() {
		return this.config;
	}

	@Override
	public ElectionSettings settings() {
		return this.settings;
	}

	@Override
	public LeaseStore store() {
		return this.store;
	}

	@Override
	public Optional<String> unreadyBecause() {
		return (this.marker != null) ? this.marker.unreadyBecause() : Optional.empty();
	}

	@Override
	public void close() {
		this.leaseApi.close();
		this.sideApi.close();
	}

}
