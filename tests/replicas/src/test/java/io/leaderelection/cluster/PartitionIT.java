package io.leaderelection.cluster;

import java.util.List;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class PartitionIT extends ReleaseSuite {

	@ParameterizedTest
	@ValueSource(strings = { "exit", "fail-liveness" })
	void onlyALeaderThatIsCutOffIsRestarted(String onLost) {
		this.release.helm("--wait", PAIR, QUICK, "leaderElection.onLost=" + onLost, "probes.liveness.periodSeconds=1");
		PodView leader = this.release.leader();
		List<PodView> followers = others(leader);
		this.release.node.cutOff(List.of(leader.address()));
		this.release.ledger.awaitReign(2);
		awaitRestart(leader);
		assertUntouched(followers);
		assertThat(this.release.pod(leader.name()).container("app").at("/lastState/terminated/exitCode").asInt())
			.isEqualTo(onLost.equals("exit") ? 1 : 143);

		if (onLost.equals("exit")) {
			this.release.node.reconnect();
			this.release.awaitPods(2, PodView::isReady);
			noFollowerSuffersWhenAllAreCutOff();
		}
	}

	private void noFollowerSuffersWhenAllAreCutOff() {
		PodView leader = this.release.leader();
		List<PodView> followers = others(leader);
		this.release.node.cutOff(this.release.pods().stream().map(PodView::address).toList());
		followers.forEach(this::assertProbesPassOnceItNoticesTheOutage);
		awaitRestart(leader);
		this.release.awaitPods(2, PodView::isReady);
		assertUntouched(followers);
		this.release.node.reconnect();
		this.release.leader();
		assertThat(this.release.pod(leader.name()).restarts()).isEqualTo(1);
	}

	// The kubelet acts only after several failed probes, and reports that later still.
	private void assertProbesPassOnceItNoticesTheOutage(PodView follower) {
		String actuator = "http://" + follower.address() + ":8081/actuator/";
		Release.await("the follower's error")
			.until(() -> this.release.curl(actuator + "leaderelection").contains("lastError"));
		for (String probe : List.of("liveness", "readiness")) {
			assertThat(this.release.curl(actuator + "health/" + probe)).contains("\"status\":\"UP\"");
		}
	}

	private void awaitRestart(PodView pod) {
		Release.await("the restart").until(() -> this.release.pod(pod.name()).restarts() == 1);
	}

	private void assertUntouched(List<PodView> pods) {
		for (PodView before : pods) {
			PodView now = this.release.pod(before.name());
			assertThat(now.restarts()).isEqualTo(before.restarts());
			assertThat(now.readyCondition()).isEqualTo(before.readyCondition());
		}
	}

}
