package io.leaderelection.cluster;

import org.junit.jupiter.api.Test;
import org.springframework.util.StringUtils;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;

import static org.assertj.core.api.Assertions.assertThat;

class RoutingIT extends ReleaseSuite {

	private static final String LABEL = "leaderelection.io/leader";

	@Test
	void readinessRoutesToTheLeader() {
		assertThat(this.release.helm("leaderElection.followersReady=false")).contains("helm --wait");
		followsTheLeader("app");
	}

	@Test
	void theLabelRoutesToTheLeaderAndIsReconciled() {
		this.release.helm("--wait", "leaderElection.leaderService.enabled=true");
		PodView leader = this.release.watchedLeader();
		this.release.kubectl("label", "pod", others(leader).get(0).name(), LABEL + "=true");
		this.release.kubectl("label", "pod", leader.name(), LABEL + "-");
		awaitLabelOnlyOn(leader);

		this.release.signal(leader, "app", "KILL");
		awaitLabelOnlyOn(this.release.pod(this.release.ledger.awaitReign(2).name()));

		followsTheLeader("app-leader");
	}

	@Test
	void aRestartedContainerClearsItsOwnLabelBeforeItIsReady() {
		this.release.helm("--wait", "replicaCount=1", "leaderElection.leaderService.enabled=true",
				"leaderElection.fastFailover=false", "leaderElection.leaseDuration=600");
		PodView pod = this.release.leader();
		awaitLabelOnlyOn(pod);
		this.release.signal(pod, "app", "KILL");
		PodView restarted = this.release.awaitPods(1, (each) -> each.restarts() == 1 && each.isReady()).get(0);
		assertThat(restarted.json().at("/metadata/labels").has(LABEL)).isFalse();
		assertThat(restarted.json().at("/metadata/annotations").toString()).doesNotContain("deletion-cost");
	}

	private void awaitLabelOnlyOn(PodView pod) {
		Release.await("the label")
			.untilAsserted(() -> assertThat(this.release.kubectl("get", "pods", "-l", LABEL, "-o", "name"))
				.isEqualTo("pod/" + pod.name()));
	}

	private void followsTheLeader(String service) {
		this.release.awaitPods(3, PodView::hasStarted);
		PodView first = awaitOnlyTheLeaderIn(service);

		this.release.kubectl("delete", "pod", first.name());
		assertThat(awaitOnlyTheLeaderIn(service).name()).isNotEqualTo(first.name());

		this.release.helm("image.tag=2");
		this.release.awaitPods(3, (pod) -> pod.hasVersion("2") && pod.hasStarted());
		this.release.awaitPods(3, (pod) -> pod.isReady() || service.equals("app"));
		// Left alone, a scale-down would keep the oldest pod, which tends to be the
		// leader.
		stepDown(awaitOnlyTheLeaderIn(service));
		PodView leader = awaitOnlyTheLeaderIn(service);
		int terms = this.release.ledger.reigns().size();

		this.release.kubectl("scale", "deployment/app", "--replicas=1");
		assertThat(this.release.awaitPods(1, PodView::isReady).get(0).name()).isEqualTo(leader.name());
		assertThat(this.release.ledger.reigns()).hasSize(terms);
	}

	private PodView awaitOnlyTheLeaderIn(String service) {
		PodView leader = this.release.leader();
		String url = this.release.serviceUrl(service) + "/leader?[1-10]";
		Release.await("the leader alone in " + service).untilAsserted(() -> {
			assertThat(this.release.kubectl("get", "endpointslices", "-l", "kubernetes.io/service-name=" + service,
					"-o", "jsonpath={.items[*].endpoints[?(@.conditions.ready==true)].targetRef.name}"))
				.isEqualTo(leader.name());
			assertThat(StringUtils.countOccurrencesOf(this.release.curl("-H", "Connection: close", url),
					"\"leading\":true"))
				.isEqualTo(10);
		});
		return leader;
	}

}
