package io.leaderelection.election.actuate;

import java.util.LinkedHashMap;
import java.util.Map;

import io.leaderelection.Candidacy;
import io.leaderelection.Leadership;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/**
 * Shows the election and, once the user grants write access, steps down, withdraws or
 * stands.
 */
@Endpoint(id = "leaderelection", defaultAccess = Access.READ_ONLY)
public class LeaderElectionEndpoint {

	private final Leadership leadership;

	private final Candidacy candidacy;

	private final ElectionReport report;

	public LeaderElectionEndpoint(Leadership leadership, Candidacy candidacy, ElectionReport report) {
		this.leadership = leadership;
		this.candidacy = candidacy;
		this.report = report;
	}

	@ReadOperation
	public Map<String, Object> state() {
		Map<String, Object> state = this.report.details();
		state.putAll(this.report.candidacy());
		this.report.features().forEach((feature) -> state.putAll(feature.endpointDetails()));
		state.put("work", this.report.work().work(null));
		state.put("termChanges", this.report.work().termChanges());
		return state;
	}

	/**
	 * Answers {@code /owner?key=...}. A key can be any text, so it is no part of the
	 * path.
	 */
	@ReadOperation
	public @Nullable Map<String, Object> ownerOf(@Selector String view, String key) {
		Map<String, Object> answer = new LinkedHashMap<>();
		this.report.features().forEach((feature) -> answer.putAll(feature.keyDetails(key)));
		if (answer.isEmpty() || !view.equals("owner")) {
			return null;
		}
		answer.put("work", this.report.work().work(key));
		return answer;
	}

	/** An operation of its own, since one with a parameter needs a content type. */
	@WriteOperation
	public Map<String, Object> stepDown() {
		boolean wasLeader = this.leadership.isLeader();
		this.leadership.stepDown();
		return Map.of("steppedDown", wasLeader);
	}

	/**
	 * Gets every POST of JSON, even an empty one. Boot 3.5 knows only Spring's mark of an
	 * optional parameter.
	 */
	@WriteOperation
	public Map<String, Object> changeCandidacy(@org.springframework.lang.Nullable Boolean candidate) {
		if (candidate == null) {
			return stepDown();
		}
		try {
			if (candidate) {
				this.candidacy.stand();
			}
			else {
				this.candidacy.withdraw();
			}
			return this.report.candidacy();
		}
		catch (IllegalStateException ex) {
			String reason = String.valueOf(ex.getMessage());
			throw new InvalidEndpointRequestException(reason, reason, ex);
		}
	}

}
