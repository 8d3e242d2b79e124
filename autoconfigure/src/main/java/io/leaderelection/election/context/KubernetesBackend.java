package io.leaderelection.election.context;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

import io.fabric8.kubernetes.client.Config;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionCandidacy;
import io.leaderelection.election.driver.ElectionLog;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.KubernetesLeaseStore;
import io.leaderelection.election.kubernetes.LeaseEvents;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.pod.CandidateLabel;
import io.leaderelection.election.kubernetes.pod.ContainerExitWatch;
import io.leaderelection.election.kubernetes.pod.OwnContainer;
import io.leaderelection.election.kubernetes.pod.OwnPodWatch;
import io.leaderelection.election.kubernetes.pod.PodMarker;
import io.leaderelection.election.kubernetes.pod.PodWatchLog;
import io.leaderelection.election.rules.ContainerRef;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.LeaseStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of the election on a Lease, with the features that write to or watch pods.
 */
public final class KubernetesBackend {

	private static final Logger logger = LoggerFactory.getLogger(KubernetesBackend.class);

	private final ElectionPlan plan;

	private final Connection connection;

	private final ObjectName lease;

	private final ElectionSettings settings;

	private final ApiClient leaseApi;

	/** Apart, so that nothing else queues on the Lease's connections. */
	private final ApiClient sideApi;

	private final KubernetesLeaseStore store;

	private volatile Supplier<Collection<ContainerRef>> otherContainers = List::of;

	KubernetesBackend(ElectionPlan plan, Connection connection) {
		this.plan = plan;
		this.connection = connection;
		this.lease = plan.lease(connection.config());
		this.settings = plan.settings(this.lease.toString(), connection.route());
		this.leaseApi = connection.newClient();
		this.sideApi = connection.newClient();
		KubernetesLeaseStore leases = (plan.shards() > 0)
				? KubernetesLeaseStore.reserved(this.leaseApi, this.lease, this.settings.timings())
				: new KubernetesLeaseStore(this.leaseApi, this.lease, this.settings.timings());
		this.store = plan.properties().storeErrorMessages() ? leases : leases.withoutErrorMessages();
	}

	List<ElectionObserver> observers(Election election) {
		Platform platform = election.platform();
		String identity = this.settings.identity();
		boolean candidate = this.plan.properties().candidate();
		logger.info("{} {} as {} at {}", candidate ? "Standing for" : "Watching", this.settings.lease(), identity,
				this.connection.route());
		List<ElectionObserver> observers = new ArrayList<>();
		observers.add(new ElectionLog(this.settings, platform::now, this.store.permissionsAdvice()));
		observers.addAll(podObservers(election.candidacy()));
		observers.add(new LeaseEvents(this.sideApi, this.store, identity));
		if (candidate) {
			observers.add(new WarmUp(this.settings.timings(), platform));
		}
		// Not with the beans: the Lease is renewed for as long as work outlives them.
		observers.add(new ElectionObserver() {

			@Override
			public void stopped() {
				KubernetesBackend.this.leaseApi.close();
				KubernetesBackend.this.sideApi.close();
			}

		});
		return observers;
	}

	private List<ElectionObserver> podObservers(ElectionCandidacy candidacy) {
		Config config = this.connection.config();
		String label = this.plan.podLabel();
		Integer deletionCost = this.plan.properties().pod().deletionCost();
		boolean fastFailover = this.plan.properties().fastFailover();
		PodWatchLog log = new PodWatchLog(fastFailover);
		List<ElectionObserver> observers = new ArrayList<>();
		if (label != null || deletionCost != null) {
			observers.add(new PodMarker(this.sideApi, this.plan.requiredPod(config), this.lease, label, deletionCost));
		}
		if (fastFailover) {
			observers.add(new ContainerExitWatch(this.sideApi, this.settings.identity(),
					() -> this.otherContainers.get(), log));
		}
		// Only these features come with the right to watch pods.
		if ((fastFailover || label != null || this.plan.candidateLabel().isPresent())
				&& this.plan.properties().candidate()) {
			Optional<CandidateLabel> candidateLabel = this.plan.candidateLabel()
				.map((wanted) -> new CandidateLabel(wanted, this.plan.requiredPod(config), candidacy));
			candidateLabel.ifPresent(observers::add);
			Optional<ObjectName> pod = this.plan.pod(config);
			Optional<OwnContainer> container = pod
				.flatMap((name) -> OwnContainer.find(name, Path.of("/proc/self/mountinfo")));
			observers.add(new OwnPodWatch(this.sideApi, pod.orElse(null), container.orElse(null),
					candidateLabel.orElse(null), log));
		}
		return observers;
	}

	public Connection connection() {
		return this.connection;
	}

	ElectionSettings settings() {
		return this.settings;
	}

	public ObjectName lease() {
		return this.lease;
	}

	/** For requests that must not queue behind others. It is closed with the election. */
	public ApiClient leaseApi() {
		return this.leaseApi;
	}

	/** Has fast failover watch these beside the leader's. */
	public void watchExitsOf(Supplier<Collection<ContainerRef>> containers) {
		this.otherContainers = containers;
	}

	LeaseStore store() {
		return this.store;
	}

}
