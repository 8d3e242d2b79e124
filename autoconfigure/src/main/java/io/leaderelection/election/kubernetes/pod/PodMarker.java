package io.leaderelection.election.kubernetes.pod;

import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a label and a deletion cost on the leader's pod alone.
 * <p>
 * Every replica clears its own pod at startup and notes there which Lease it stands for.
 * The leader watches the labelled pods, restores its own label, and clears those of the
 * same election, so that another application can use the same key.
 */
public final class PodMarker implements ElectionObserver {

	static final String LEASE = "leaderelection.io/lease";

	private static final String DELETION_COST = "controller.kubernetes.io/pod-deletion-cost";

	private static final Logger logger = LoggerFactory.getLogger(PodMarker.class);

	private static final Duration TIMEOUT = Duration.ofSeconds(5);

	private static final long RETRY_SECONDS = 2;

	private final ApiClient api;

	private final ObjectName pod;

	private final String lease;

	private final @Nullable String label;

	private final @Nullable Integer deletionCost;

	// A label that nobody clears any more would route to a follower.
	private final ScheduledExecutorService executor = Threads.serial("pod", this::fail);

	private volatile @Nullable Inbox inbox;

	private volatile boolean leading;

	private volatile boolean running;

	private volatile boolean clearedOnce;

	private volatile @Nullable String problem;

	/** What the own pod is known to say, or {@code null} if that is unknown. */
	private @Nullable Boolean marked;

	private final Set<String> strays = new HashSet<>();

	private @Nullable PodWatch labelled;

	private @Nullable Future<?> retry;

	public PodMarker(ApiClient api, ObjectName pod, ObjectName lease, @Nullable String label,
			@Nullable Integer deletionCost) {
		this.api = api;
		this.pod = pod;
		this.lease = lease.toString();
		this.label = label;
		this.deletionCost = deletionCost;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.inbox = inbox;
		this.running = true;
		this.executor.execute(this::reconcile);
	}

	private void fail(Throwable cause) {
		Objects.requireNonNull(this.inbox).fail(cause);
	}

	@Override
	public void changed(ElectionStatus status) {
		if (this.leading && this.label != null) {
			this.executor.execute(() -> {
				if (this.labelled != null) {
					this.labelled.keepFresh(status.watchId(), System.nanoTime());
				}
			});
		}
	}

	@Override
	public void granted(Term term) {
		this.leading = true;
		this.executor.execute(this::reconcile);
	}

	@Override
	public void revoked(Term term, Reason reason, String cause) {
		this.leading = false;
		this.executor.execute(this::reconcile);
	}

	@Override
	public void stopped() {
		this.running = false;
		Threads.flush(this.executor, Duration.ofSeconds(1));
	}

	/**
	 * Why this pod must not get traffic yet: it may carry a former container's label.
	 */
	@Override
	public Optional<String> unreadyBecause() {
		if (this.label == null || this.clearedOnce) {
			return Optional.empty();
		}
		return Optional.of("The pod's label is not settled" + ((this.problem != null) ? ": " + this.problem : ""));
	}

	private void reconcile() {
		boolean leader = this.leading;
		if (!leader && this.labelled != null) {
			this.labelled.close();
			this.labelled = null;
			this.strays.clear();
		}
		try {
			if (!Objects.equals(this.marked, leader)) {
				this.marked = null;
				mark(this.pod, leader);
				this.marked = leader;
				this.clearedOnce = true;
			}
			clearStrays();
			if (leader && this.label != null && this.labelled == null) {
				String selection = this.pod.core("pods?labelSelector=") + ApiClient.encode(this.label + "=true");
				this.labelled = new PodWatch(this.api, selection, this.executor, this::labelledPodsChanged,
						this::report);
			}
			this.problem = null;
		}
		catch (ApiException ex) {
			if (this.retry != null) {
				this.retry.cancel(false);
			}
			// A stop closes the client, which fails the request under way.
			if (this.running) {
				report(ex);
				this.retry = this.executor.schedule(this::reconcile, RETRY_SECONDS, TimeUnit.SECONDS);
			}
		}
	}

	private void labelledPodsChanged(Collection<JsonNode> pods) {
		this.strays.clear();
		pods.stream()
			.filter((found) -> found.at("/metadata/annotations").path(LEASE).asText().equals(this.lease))
			.map(PodWatch::name)
			.forEach(this.strays::add);
		if (!this.strays.remove(this.pod.name())) {
			this.marked = null;
		}
		this.executor.execute(this::reconcile);
	}

	private void clearStrays() throws ApiException {
		for (String stray : List.copyOf(this.strays)) {
			try {
				mark(new ObjectName(this.pod.namespace(), stray), false);
			}
			catch (ApiException ex) {
				if (!ex.isNotFound()) {
					throw ex;
				}
			}
			this.strays.remove(stray);
		}
	}

	private void mark(ObjectName target, boolean leader) throws ApiException {
		ObjectNode patch = JsonNodeFactory.instance.objectNode();
		ObjectNode metadata = patch.putObject("metadata");
		ObjectNode annotations = metadata.putObject("annotations").put(LEASE, this.lease);
		if (this.label != null) {
			metadata.putObject("labels").put(this.label, leader ? "true" : null);
		}
		if (this.deletionCost != null) {
			annotations.put(DELETION_COST, leader ? this.deletionCost.toString() : null);
		}
		this.api.call("PATCH", target.podPath(), patch, TIMEOUT);
	}

	private void report(ApiException ex) {
		if (this.problem == null) {
			logger.warn("Cannot mark the leader's pod, and will keep trying: {}{}", ex.getMessage(),
					ex.isRefusal() ? ". The account needs the verbs list, watch and patch on pods" : "");
		}
		this.problem = ex.getMessage();
	}

}
