package io.leaderelection.cluster;

import java.util.List;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;

/**
 * Gives each test a {@link Release}, and fails it if two pods ever led at once.
 */
abstract class ReleaseSuite {

	static final String QUICK = "leaderElection.leaseDuration=9,leaderElection.renewDeadline=6,leaderElection.retryPeriod=1";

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
		return this.release.pods().stream().filter((pod) -> !pod.name().equals(than.name())).toList();
	}

	void stepDown(PodView pod) {
		this.release.curl("-X", "POST", "http://" + pod.address() + ":8081/actuator/leaderelection");
	}

}
