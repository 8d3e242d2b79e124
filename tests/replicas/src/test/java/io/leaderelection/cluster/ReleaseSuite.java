package io.leaderelection.cluster;

import java.time.Instant;
import java.util.List;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Gives each test a {@link Release}, and fails it if two pods ever led at once.
 */
abstract class ReleaseSuite {

	static final String QUICK = "leaderElection.leaseDuration=9,leaderElection.renewDeadline=6,leaderElection.retryPeriod=1";

	/** Longer than any wait here, so that no takeover can be by expiry. */
	static final String NO_EXPIRY = "leaderElection.leaseDuration=900,leaderElection.renewDeadline=600";

	static final String LEADER_SERVICE = "leaderElection.leaderService.enabled=true";

	/** Starting a replica is what these tests spend their time on. */
	static final String PAIR = "replicaCount=2";

	Release release;

	@BeforeEach
	void createNamespace(TestInfo test) {
		this.release = new Release();
		System.out.println(test.getDisplayName() + " keeps its logs in target/work/" + this.release.namespace);
	}

	@AfterEach
	void removePods() {
		if (this.release != null) {
			this.release.close();
		}
	}

	List<PodView> others(PodView than) {
		return this.release.pods()
			.stream()
			.filter((pod) -> !pod.name().equals(than.name()) && !pod.isTerminating())
			.toList();
	}

	void stepDown(PodView pod) {
		this.release.curl("-X", "POST", "http://" + pod.address() + ":8081/actuator/leaderelection");
	}

	/** Needs the timings of {@link #QUICK}. */
	void assertTheSuccessorWaits(Runnable fault) {
		int terms = this.release.ledger.reigns().size();
		Instant renewed = leaseTime("renewTime");
		fault.run();
		this.release.ledger.awaitReign(terms + 1);
		assertThat(leaseTime("acquireTime")).isAfter(renewed.plusSeconds(9));
	}

	private Instant leaseTime(String field) {
		return Instant.parse(this.release.get("lease/app").path("spec").path(field).asText());
	}

	PodView awaitOnlyTheLeaderIn(String service) {
		PodView leader = this.release.leader();
		awaitOnly(leader, service);
		return leader;
	}

	void awaitOnly(PodView leader, String service) {
		String url = this.release.serviceUrl(service) + "/leader?[1-10]";
		Release.await(leader.name() + " alone in " + service).untilAsserted(() -> {
			assertThat(this.release.readyPods(service)).isEqualTo(leader.name());
			assertThat(this.release.curl("-H", "Connection: close", "--fail-early", "-w", "\\n", url).lines())
				.hasSize(10)
				.allMatch((answer) -> answer.contains(leader.name()) && answer.contains("\"leading\":true"));
		});
	}

}
