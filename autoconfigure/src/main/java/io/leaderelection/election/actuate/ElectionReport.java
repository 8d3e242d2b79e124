package io.leaderelection.election.actuate;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

import io.leaderelection.Term;
import io.leaderelection.election.context.Feature;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Failure;
import org.jspecify.annotations.Nullable;

/**
 * What the probes, the endpoint and the info entry say. It reads memory only.
 */
public final class ElectionReport {

	private final Election election;

	private final boolean followersReady;

	private final boolean waitsForApiServer;

	private final List<Feature.Report> features;

	public ElectionReport(Election election, boolean followersReady, boolean waitsForApiServer,
			List<Feature.Report> features) {
		this.features = features;
		this.election = election;
		this.followersReady = followersReady;
		this.waitsForApiServer = waitsForApiServer;
	}

	/** The code of the liveness status. */
	public String liveness() {
		return (fault() == null) ? "UP" : "DOWN";
	}

	/** The code of the readiness status. */
	public String readiness() {
		ElectionStatus.Access access = this.election.status().access();
		if (access == ElectionStatus.Access.REFUSED || this.election.isLoopBroken()
				|| this.features.stream().anyMatch(Feature.Report::isRefused)) {
			return "DOWN";
		}
		boolean settled = this.waitsForApiServer ? access == ElectionStatus.Access.PERMITTED
				: access != ElectionStatus.Access.PENDING;
		boolean joining = this.features.stream().anyMatch(Feature.Report::isJoining);
		return (settled && !joining && this.election.unreadyBecause().isEmpty()
				&& (this.followersReady || this.election.isLeader())) ? "UP" : "OUT_OF_SERVICE";
	}

	private @Nullable String fault() {
		if (this.election.isLoopBroken()) {
			return "The election loop is dead or stuck";
		}
		ElectionStatus status = this.election.status();
		if (status.workOverdue()) {
			return "Leader work did not stop within the drain timeout";
		}
		return firstOf(Feature.Report::fault).orElse(status.lost() ? "Leadership was lost" : null);
	}

	private Optional<String> firstOf(Function<Feature.Report, Optional<String>> question) {
		return this.features.stream().flatMap((feature) -> question.apply(feature).stream()).findFirst();
	}

	public Map<String, Object> summary() {
		Optional<Term> term = this.election.currentTerm();
		Map<String, Object> summary = new LinkedHashMap<>();
		summary.put("role", term.isPresent() ? "leader" : "follower");
		summary.put("identity", this.election.identity());
		this.election.currentLeader().ifPresent((holder) -> summary.put("holder", holder));
		summary.put("lease", this.election.settings().lease());
		term.ifPresent((current) -> summary.put("fencingToken", current.fencingToken()));
		return summary;
	}

	public Map<String, Object> details() {
		Map<String, Object> details = summary();
		this.election.renewalAge().ifPresent((age) -> details.put("lastRenewalAgeMillis", age.toMillis()));
		Optional.ofNullable(this.election.status().problem())
			.map(Failure::message)
			.or(this.election::unreadyBecause)
			.or(() -> firstOf(Feature.Report::problem))
			.ifPresent((error) -> details.put("lastError", error));
		this.election.podWatchError().ifPresent((error) -> details.put("podWatchError", error));
		Optional.ofNullable(fault()).ifPresent((fault) -> details.put("fault", fault));
		this.features.forEach((feature) -> details.putAll(feature.healthDetails()));
		return details;
	}

	Map<String, Object> candidacy() {
		Optional<String> objection = this.election.candidacy().objection();
		Map<String, Object> candidacy = new LinkedHashMap<>();
		candidacy.put("candidate", objection.isEmpty());
		objection.ifPresent((reason) -> candidacy.put("noCandidateBecause", reason));
		return candidacy;
	}

	WorkReport work() {
		return new WorkReport(this.election);
	}

	List<Feature.Report> features() {
		return this.features;
	}

}
