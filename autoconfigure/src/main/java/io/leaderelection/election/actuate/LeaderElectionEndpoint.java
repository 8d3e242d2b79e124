package io.leaderelection.election.actuate;

import java.util.LinkedHashMap;
import java.util.Map;

import io.leaderelection.Leadership;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/**
 * Shows the election and, once the user grants write access, steps down.
 */
@Endpoint(id = "leaderelection", defaultAccess = Access.READ_ONLY)
public class LeaderElectionEndpoint {

	private final Leadership leadership;

	private final ElectionReport report;

	public LeaderElectionEndpoint(Leadership leadership, ElectionReport report) {
		this.leadership = leadership;
		this.report = report;
	}

	@ReadOperation
	public Map<String, Object> state() {
		Map<String, Object> state = this.report.details();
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

	@WriteOperation
	public Map<String, Object> stepDown() {
		boolean wasLeader = this.leadership.isLeader();
		this.leadership.stepDown();
		return Map.of("steppedDown", wasLeader);
	}

}
