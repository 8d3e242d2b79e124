package io.leaderelection.election.kubernetes.pod;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.election.driver.ElectionCandidacy;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.rules.ElectionStatus;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes this replica a candidate while its pod has a label, as {@link OwnPodWatch} last
 * saw it. Only the Lease decides who works, so a stale label delays a handover at worst.
 * <p>
 * A replica that cannot find out is not ready. Otherwise a rollout with a wrong Role or
 * pod name would replace every candidate with a replica that never stands.
 */
public final class CandidateLabel implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(CandidateLabel.class);

	private final Map.Entry<String, String> label;

	private final ObjectName pod;

	private final ElectionCandidacy candidacy;

	private volatile boolean known;

	/** New pods must serve in an outage, so that alone does not keep one unready. */
	private volatile boolean startedInOutage;

	private volatile @Nullable String fault;

	public CandidateLabel(Map.Entry<String, String> label, ObjectName pod, ElectionCandidacy candidacy) {
		this.label = label;
		this.pod = pod;
		this.candidacy = candidacy;
	}

	/** Takes the pods that have this one's name, which are one or none. */
	void inspect(Collection<JsonNode> pods) {
		pods.stream().findAny().ifPresentOrElse((found) -> {
			String value = found.at("/metadata/labels").path(this.label.getKey()).asText();
			this.candidacy
				.seeLabel(value.equals(this.label.getValue()) ? null : "its pod lacks the label " + this.label);
			this.known = true;
		}, () -> cannotKnow("There is no such pod. Set POD_NAME from the field metadata.name"));
	}

	void failed(ApiException cause) {
		if (cause.isRefusal()) {
			cannotKnow("It needs the verbs list and watch on pods: " + cause.getMessage());
		}
	}

	private void cannotKnow(String fault) {
		if (!this.known && !fault.equals(this.fault)) {
			this.fault = fault;
			logger.warn("This replica is neither a candidate nor ready until it has seen the labels of the pod {}. {}",
					this.pod, fault);
		}
	}

	@Override
	public void changed(ElectionStatus status) {
		if (status.access() == ElectionStatus.Access.UNKNOWN) {
			this.startedInOutage = true;
		}
	}

	@Override
	public Optional<String> unreadyBecause() {
		String cause = this.fault;
		if (this.known || (this.startedInOutage && cause == null)) {
			return Optional.empty();
		}
		return Optional
			.of("The labels of the pod " + this.pod + " are not yet known" + ((cause != null) ? ". " + cause : ""));
	}

}
