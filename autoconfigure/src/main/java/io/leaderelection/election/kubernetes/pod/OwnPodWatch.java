package io.leaderelection.election.kubernetes.pod;

import java.util.Collection;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.rules.ContainerRef;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionSettings.Option;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;
import org.jspecify.annotations.Nullable;

/**
 * Watches this replica's own pod for three things. One is the start of its deletion:
 * Services drop the pod then, but SIGTERM comes only after the pre-stop wait. Another,
 * for fast failover, is its container's ID, which the status may show late. The third is
 * the {@link CandidateLabel}.
 */
public final class OwnPodWatch implements ElectionObserver {

	private final ApiClient api;

	private final @Nullable ObjectName pod;

	private final @Nullable OwnContainer container;

	private final @Nullable CandidateLabel label;

	private final PodWatchLog log;

	private final ScheduledExecutorService executor = Threads.serial("own-pod");

	private @Nullable Inbox inbox;

	private volatile @Nullable PodWatch watch;

	private boolean namesContainer;

	private Input.@Nullable RunsIn named;

	/** Of the pod that was recognized as this one. */
	private @Nullable String uid;

	private boolean terminating;

	/** The pod and the container are {@code null} if they cannot be told. */
	public OwnPodWatch(ApiClient api, @Nullable ObjectName pod, @Nullable OwnContainer container,
			@Nullable CandidateLabel label, PodWatchLog log) {
		this.api = api;
		this.pod = pod;
		this.container = container;
		this.label = label;
		this.log = log;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.executor.execute(() -> {
			this.inbox = inbox;
			this.namesContainer = settings.has(Option.NAMES_CONTAINER);
			if (this.container == null) {
				stopAwaitingContainer();
			}
			if (this.pod != null) {
				this.watch = new PodWatch(this.api, this.pod.podSelection(), this.executor, this::inspect,
						this::failed);
			}
		});
	}

	@Override
	public void changed(ElectionStatus status) {
		this.executor.execute(() -> {
			if (this.watch != null) {
				this.watch.keepFresh(status.watchId(), System.nanoTime());
			}
		});
	}

	@Override
	public void stopped() {
		this.executor.execute(() -> {
			if (this.watch != null) {
				this.watch.close();
			}
		});
	}

	@Override
	public Optional<String> podWatchError() {
		return Optional.ofNullable(this.watch).flatMap(PodWatch::trouble);
	}

	private void inspect(Collection<JsonNode> pods) {
		Optional<JsonNode> own = pods.stream().filter(this::isOwn).findAny();
		own.ifPresent((found) -> this.uid = uid(found));
		// A pod that was never seen is not gone: its name may be wrong.
		boolean deleted = own.map((found) -> found.path("metadata").hasNonNull("deletionTimestamp"))
			.orElse(this.uid != null);
		// Before the container is named, since that lets the replica stand.
		if (deleted && !this.terminating) {
			this.terminating = true;
			tell(new Input.Terminating());
		}
		if (this.container != null && own.isPresent() && this.container.mayAppearIn(own.get())) {
			this.container.in(own.get()).ifPresent(this::name);
		}
		else {
			stopAwaitingContainer();
		}
		if (this.label != null) {
			this.label.inspect(pods);
		}
	}

	/** A StatefulSet gives a deleted pod's name to a new one. */
	private boolean isOwn(JsonNode candidate) {
		String expected = (this.container != null) ? this.container.podUid() : this.uid;
		return expected == null || expected.equals(uid(candidate));
	}

	private void failed(ApiException cause) {
		this.log.failed(cause);
		if (this.label != null) {
			this.label.failed(cause);
		}
		stopAwaitingContainer();
	}

	private void stopAwaitingContainer() {
		if (this.named == null) {
			name(null);
		}
	}

	private void name(@Nullable ContainerRef found) {
		Input.RunsIn finding = new Input.RunsIn(found);
		if (this.namesContainer && !finding.equals(this.named)) {
			this.named = finding;
			tell(finding);
		}
	}

	private void tell(Input.Finding finding) {
		Objects.requireNonNull(this.inbox).tell(finding);
	}

	private static String uid(JsonNode pod) {
		return pod.at("/metadata/uid").asText();
	}

}
