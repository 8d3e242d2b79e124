package io.leaderelection.election.kubernetes;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.State;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records gains and losses as Kubernetes Events on the Lease, if it is allowed to. One
 * that an outage has kept back is recorded after it.
 */
public final class LeaseEvents implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(LeaseEvents.class);

	private static final Duration TIMEOUT = Duration.ofSeconds(5);

	private static final int MOST_UNSENT = 10;

	private static final int MOST_TRIES = 3;

	private final ApiClient api;

	private final KubernetesLeaseStore store;

	private final String identity;

	private final Executor executor = Threads.serial("lease-events");

	private final Deque<Event> unsent = new ConcurrentLinkedDeque<>();

	public LeaseEvents(ApiClient api, KubernetesLeaseStore store, String identity) {
		this.api = api;
		this.store = store;
		this.identity = identity;
	}

	@Override
	public void granted(Term term) {
		add("Normal", "LeadershipGranted", " became the leader, fencing token " + term.fencingToken());
	}

	@Override
	public void revoked(Term term, Reason reason, String cause) {
		add((reason == Reason.LOST) ? "Warning" : "Normal", "LeadershipRevoked", " stopped leading: " + cause);
	}

	private void add(String type, String reason, String message) {
		this.unsent.add(new Event(type, reason, message, Instant.now().truncatedTo(ChronoUnit.SECONDS), 0));
		if (this.unsent.size() > MOST_UNSENT) {
			this.unsent.poll();
		}
	}

	@Override
	public void changed(ElectionStatus status) {
		// Events wait until a handover is over, so that they do not slow it.
		if (status.problem() == null
				&& !(status.state() instanceof State.Draining || status.state() instanceof State.Releasing)) {
			sendAll();
		}
	}

	private void sendAll() {
		for (Event event = this.unsent.poll(); event != null; event = this.unsent.poll()) {
			Event next = event;
			this.executor.execute(() -> post(next));
		}
	}

	@Override
	public void stopped() {
		sendAll();
		Threads.flush(this.executor, Duration.ofSeconds(1));
	}

	private void post(Event happened) {
		ObjectName lease = this.store.name();
		String time = happened.at().toString();
		ObjectNode event = JsonNodeFactory.instance.objectNode()
			.put("apiVersion", "v1")
			.put("kind", "Event")
			.put("type", happened.type())
			.put("reason", happened.reason())
			.put("message", this.identity + happened.message())
			.put("firstTimestamp", time)
			.put("lastTimestamp", time)
			.put("count", 1);
		event.putObject("metadata").put("generateName", "leader-election-");
		event.putObject("source").put("component", "leader-election");
		event.putObject("involvedObject")
			.put("apiVersion", "coordination.k8s.io/v1")
			.put("kind", "Lease")
			.put("namespace", lease.namespace())
			.put("name", lease.name())
			.put("uid", this.store.uid());
		try {
			this.api.call("POST", lease.core("events"), event, TIMEOUT);
		}
		catch (ApiException ex) {
			logger.debug("No Kubernetes Event was recorded: {}", ex.getMessage());
			if (!ex.isRefusal() && happened.tries() + 1 < MOST_TRIES) {
				this.unsent.add(new Event(happened.type(), happened.reason(), happened.message(), happened.at(),
						happened.tries() + 1));
			}
		}
	}

	private record Event(String type, String reason, String message, Instant at, int tries) {
	}

}
