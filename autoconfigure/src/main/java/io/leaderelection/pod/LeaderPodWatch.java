package io.leaderelection.pod;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.election.ContainerExit;
import io.leaderelection.election.ContainerRef;
import io.leaderelection.election.ElectionSettings;
import io.leaderelection.election.ElectionStatus;
import io.leaderelection.election.Input;
import io.leaderelection.election.State;
import io.leaderelection.kubernetes.ObjectName;
import io.leaderelection.runtime.ElectionObserver;
import io.leaderelection.runtime.LogText;
import io.leaderelection.runtime.Threads;
import io.leaderelection.transport.ApiClient;
import io.leaderelection.transport.ApiException;

/**
 * Fast failover's eyes. Every replica first watches its own pod, to learn its container's
 * ID before it stands. From then on it watches the leader's: the leader in case the
 * status was stale, the followers to learn of that container's exit. What counts as proof
 * is decided by {@link ContainerExit}.
 */
public final class LeaderPodWatch implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(LeaderPodWatch.class);

	/** A leader of this starter names its container well within this many renewals. */
	private static final int RENEWALS_TO_NAME_CONTAINER = 3;

	private final ApiClient api;

	private final String identity;

	private final @Nullable OwnContainer own;

	private final ScheduledExecutorService executor = Threads.serial("leader-pod");

	private volatile @Nullable Inbox inbox;

	private @Nullable PodWatch firstLook;

	private ElectionStatus last = ElectionStatus.NOT_STARTED;

	private @Nullable ObjectName watchedPod;

	private @Nullable PodWatch watch;

	private @Nullable ContainerRef named;

	private int renewalsWithoutContainer;

	private boolean refusalLogged;

	public LeaderPodWatch(ApiClient api, String identity, @Nullable OwnContainer own) {
		this.api = api;
		this.identity = identity;
		this.own = own;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.inbox = inbox;
		OwnContainer container = this.own;
		if (container == null) {
			tell(new Input.RunsIn(null));
			return;
		}
		this.executor.execute(
				() -> this.firstLook = new PodWatch(this.api, container.pod().podSelection(), this.executor, (pods) -> {
					if (pods.stream().anyMatch(this::nameOwnContainer)
							|| !pods.stream().anyMatch(container::mayAppearIn)) {
						endFirstLook();
					}
				}, (refusal) -> {
					refused(refusal);
					endFirstLook();
				}));
	}

	private void endFirstLook() {
		if (this.firstLook != null) {
			this.firstLook.close();
			this.firstLook = null;
			tell(new Input.RunsIn(this.named));
		}
	}

	private void tell(Input.Finding finding) {
		Objects.requireNonNull(this.inbox).tell(finding);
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
		this.executor.execute(this::endFirstLook);
		changed(ElectionStatus.NOT_STARTED);
	}

	private void follow(ElectionStatus status) {
		ObjectName pod = leaderPod(status);
		// What silenced the Lease's watch has probably silenced this one too.
		if (Objects.equals(pod, this.watchedPod) && status.watchId() == this.last.watchId()) {
			return;
		}
		if (this.watch != null) {
			this.watch.close();
		}
		this.watchedPod = pod;
		this.watch = (pod != null) ? new PodWatch(this.api, pod.podSelection(), this.executor,
				(pods) -> pods.forEach(this::inspect), this::refused) : null;
	}

	private @Nullable ObjectName leaderPod(ElectionStatus status) {
		if (status.state() instanceof State.Stopped) {
			return null;
		}
		if (this.identity.equals(status.leader())) {
			return (this.own != null) ? this.own.pod() : null;
		}
		ContainerRef container = status.leaderContainer();
		return (container != null) ? new ObjectName(container.namespace(), container.pod()) : null;
	}

	private void inspect(JsonNode pod) {
		nameOwnContainer(pod);
		tell(new Input.ContainersExited(exits(pod)));
	}

	private boolean nameOwnContainer(JsonNode pod) {
		Optional<ContainerRef> container = (this.own != null) ? this.own.in(pod) : Optional.empty();
		container.ifPresent((found) -> {
			this.named = found;
			tell(new Input.RunsIn(found));
		});
		return container.isPresent();
	}

	static List<ContainerExit> exits(JsonNode pod) {
		List<ContainerExit> exits = new ArrayList<>();
		for (JsonNode state : pod.at("/status/containerStatuses").findValues("terminated")) {
			if (state.hasNonNull("containerID") && state.hasNonNull("startedAt") && state.hasNonNull("finishedAt")) {
				exits.add(new ContainerExit(pod.at("/metadata/uid").asText(), state.path("containerID").asText(),
						state.path("reason").asText(), state.path("exitCode").asInt(),
						Instant.parse(state.path("startedAt").asText()),
						Instant.parse(state.path("finishedAt").asText())));
			}
		}
		return exits;
	}

	private void refused(ApiException ex) {
		if (!this.refusalLogged) {
			this.refusalLogged = true;
			logger.warn(
					"Fast failover needs the verbs list and watch on pods; a crash will wait for the Lease to expire: {}",
					ex.getMessage());
		}
	}

	private void noteMissingContainer(ElectionStatus status) {
		String leader = status.leader();
		if (leader == null || !leader.equals(this.last.leader())) {
			this.renewalsWithoutContainer = 0;
		}
		else if (status.leaderContainer() == null && !status.renewedAt().equals(this.last.renewedAt())
				&& ++this.renewalsWithoutContainer == RENEWALS_TO_NAME_CONTAINER && !this.refusalLogged) {
			logger.info("The leader {} names no container, so its crash will wait for the Lease to expire",
					LogText.of(leader));
		}
	}

}
