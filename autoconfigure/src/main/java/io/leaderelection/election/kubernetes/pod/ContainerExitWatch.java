package io.leaderelection.election.kubernetes.pod;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.rules.ContainerExit;
import io.leaderelection.election.rules.ContainerRef;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.support.LogText;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports the exits of containers, for fast failover. A follower watches the leader's
 * pod. The leader watches the pods of the members, since it alone moves a dead member's
 * shards. Each pod is watched by its name, so no other pod in the namespace costs
 * anything. What counts as proof of a death is decided by {@link ContainerExit}.
 */
public final class ContainerExitWatch implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(ContainerExitWatch.class);

	/** A leader of this starter names its container well within this many renewals. */
	private static final int RENEWALS_TO_NAME_CONTAINER = 3;

	private final ApiClient api;

	private final String identity;

	private final Supplier<Collection<ContainerRef>> members;

	private final PodWatchLog log;

	private final ScheduledExecutorService executor = Threads.serial("container-exits");

	private volatile @Nullable Inbox inbox;

	private ElectionStatus last = ElectionStatus.NOT_STARTED;

	private final Map<ObjectName, PodWatch> watches = new ConcurrentHashMap<>();

	private int renewalsWithoutContainer;

	public ContainerExitWatch(ApiClient api, String identity, Supplier<Collection<ContainerRef>> members,
			PodWatchLog log) {
		this.api = api;
		this.identity = identity;
		this.members = members;
		this.log = log;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.inbox = inbox;
	}

	@Override
	public void changed(ElectionStatus status) {
		this.executor.execute(() -> {
			follow(status);
			noteMissingContainer(status);
			this.last = status;
		});
	}

	@Override
	public void stopped() {
		changed(ElectionStatus.NOT_STARTED);
	}

	@Override
	public Optional<String> podWatchError() {
		return this.watches.values().stream().flatMap((watch) -> watch.trouble().stream()).findFirst();
	}

	private void follow(ElectionStatus status) {
		Set<ObjectName> pods = containersToWatch(status).stream()
			.map((container) -> new ObjectName(container.namespace(), container.pod()))
			.collect(Collectors.toSet());
		for (ObjectName pod : Set.copyOf(this.watches.keySet())) {
			if (!pods.contains(pod)) {
				Objects.requireNonNull(this.watches.remove(pod)).close();
			}
		}
		pods.forEach(
				(pod) -> this.watches.computeIfAbsent(pod, this::watch).keepFresh(status.watchId(), System.nanoTime()));
	}

	private Collection<ContainerRef> containersToWatch(ElectionStatus status) {
		if (status.state() instanceof State.Holding) {
			return this.members.get();
		}
		ContainerRef leader = status.leaderContainer();
		return (leader == null || status.state() instanceof State.Stopped || this.identity.equals(status.leader()))
				? List.of() : List.of(leader);
	}

	private PodWatch watch(ObjectName pod) {
		return new PodWatch(this.api, pod.podSelection(), this.executor, (pods) -> pods.forEach(this::inspect),
				this.log::failed);
	}

	private void inspect(JsonNode pod) {
		Objects.requireNonNull(this.inbox).tell(new Input.ContainersExited(exits(pod)));
	}

	static List<ContainerExit> exits(JsonNode pod) {
		return OwnContainer.statuses(pod)
			.stream()
			.flatMap((status) -> status.findValues("terminated").stream())
			.filter((state) -> state.hasNonNull("containerID") && state.hasNonNull("startedAt")
					&& state.hasNonNull("finishedAt"))
			.map((state) -> new ContainerExit(pod.at("/metadata/uid").asText(), state.path("containerID").asText(),
					state.path("reason").asText(), state.path("exitCode").asInt(),
					Instant.parse(state.path("startedAt").asText()), Instant.parse(state.path("finishedAt").asText())))
			.toList();
	}

	private void noteMissingContainer(ElectionStatus status) {
		String leader = status.leader();
		if (leader == null || !leader.equals(this.last.leader())) {
			this.renewalsWithoutContainer = 0;
		}
		else if (status.leaderContainer() == null && !status.renewedAt().equals(this.last.renewedAt())
				&& ++this.renewalsWithoutContainer == RENEWALS_TO_NAME_CONTAINER && !this.log.hasLogged()) {
			logger.info("The leader {} names no container, so its crash will wait for the Lease to expire",
					LogText.of(leader));
		}
	}

}
