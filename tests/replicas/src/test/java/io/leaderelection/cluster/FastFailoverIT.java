package io.leaderelection.cluster;

import java.time.Duration;
import java.util.List;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class FastFailoverIT extends ReleaseSuite {

	@Test
	void aLeaderThatIsKilledOrCrashesIsSucceededWithoutExpiry() {
		this.release.helm("--wait", NO_EXPIRY, "replicaCount=1");
		PodView only = this.release.watchedLeader();
		this.release.signal(only, "app", "KILL");
		assertThat(this.release.ledger.awaitReign(2).name()).as("a single replica recovers its Lease")
			.isEqualTo(only.name());

		this.release.kubectl("scale", "deployment/app", "--replicas=2");
		this.release.awaitPods(2, PodView::isReady);
		this.release.signal(this.release.watchedLeader(), "app", "KILL");
		assertThat(this.release.ledger.awaitReign(3).name()).isNotEqualTo(only.name());

		awaitBackAfterRestarts(only, 2);
		PodView leader = this.release.watchedLeader();
		request(leader, "exhaust-the-heap");
		assertThat(this.release.ledger.awaitReign(4).name()).isEqualTo(only.name());
		assertThat(this.release.logs()).contains("Terminating due to java.lang.OutOfMemoryError");

		soIsOneThatCrashesInItsGrantedListener(awaitBackAfterRestarts(leader, 1));
	}

	private void soIsOneThatCrashesInItsGrantedListener(PodView crasher) {
		PodView leader = this.release.watchedLeader();
		long token = this.release.ledger.awaitWork().token();
		request(crasher, "crash-when-granted");
		stepDown(leader);
		Release.await("the crash")
			.until(() -> this.release.pod(crasher.name())
				.container("app")
				.findValues("terminated")
				.stream()
				.anyMatch((exit) -> exit.path("containerID").asText().equals(crasher.containerId("app"))
						&& exit.path("exitCode").asInt() == 3));
		assertThat(this.release.ledger.awaitWork().token()).isGreaterThan(token);
	}

	private PodView awaitBackAfterRestarts(PodView pod, int restarts) {
		return Release.await("the restart")
			.until(() -> this.release.pod(pod.name()),
					(now) -> now.restarts() == restarts && now.container("app").path("ready").asBoolean());
	}

	private void request(PodView pod, String misbehaviour) {
		this.release.node.run("touch",
				"/proc/" + this.release.node.pid(pod.containerId("app")) + "/root/tmp/" + misbehaviour);
	}

	@Test
	void aNativeSidecarIsSucceededWhenItDiesAndNotWhenTheMainContainerDoes() {
		this.release.helm(NO_EXPIRY, "replicaCount=0");
		this.release.kubectl("patch", "deployment/app", "--type=json", "-p",
				"""
						[{"op": "move", "from": "/spec/template/spec/containers", "path": "/spec/template/spec/initContainers"},
						 {"op": "add", "path": "/spec/template/spec/initContainers/0/restartPolicy", "value": "Always"},
						 {"op": "add", "path": "/spec/template/spec/containers", "value": [{"name": "main", "image": "localhost/pause:1",
						  "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]},
						 {"op": "add", "path": "/spec/replicas", "value": 2}]""");
		this.release.awaitPods(2, PodView::isReady);
		PodView leader = this.release.watchedLeader();
		this.release.signal(leader, "main", "KILL");
		assertNoTakeoverAfterTheExitOf(leader, "main");

		this.release.signal(leader, "app", "KILL");
		assertThat(this.release.ledger.awaitReign(2).name()).isNotEqualTo(leader.name());
	}

	@Test
	void aPausedPartitionedOrForceDeletedLeaderIsWaitedOut() {
		this.release.helm("--wait", PAIR, QUICK, "leaderElection.onLost=rejoin",
				"probes.liveness.failureThreshold=100");
		PodView paused = this.release.watchedLeader();
		assertTheSuccessorWaits(() -> this.release.signal(paused, "app", "STOP"));
		this.release.signal(paused, "app", "CONT");

		PodView partitioned = this.release.watchedLeader();
		assertTheSuccessorWaits(() -> this.release.node.cutOff(List.of(partitioned.address())));
		this.release.node.reconnect();

		PodView deleted = this.release.watchedLeader();
		assertTheSuccessorWaits(() -> {
			// As on a lost node, it cannot release.
			this.release.node.cutOff(List.of(deleted.address()));
			this.release.kubectl("delete", "pod", deleted.name(), "--force", "--grace-period=0");
		});
	}

	@Test
	void aDeadSidecarOrAStaleStatusIsNoProof() {
		this.release.helm(NO_EXPIRY, "replicaCount=0");
		this.release.kubectl("patch", "deployment/app", "-p",
				"""
						{"spec": {"replicas": 2, "template": {"spec": {"containers": [{"name": "sidecar", "image": "localhost/pause:1",
						 "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]}}}}""");
		this.release.awaitPods(2, PodView::isReady);
		PodView leader = this.release.watchedLeader();
		this.release.signal(leader, "sidecar", "KILL");
		assertNoTakeoverAfterTheExitOf(leader, "sidecar");

		PodView stale = others(leader).get(0);
		String freeze = freezePodStatus(stale);
		this.release.signal(stale, "app", "KILL");
		Release.await("the restarted follower")
			.until(() -> this.release.logs()
				.lines()
				.filter((line) -> line.startsWith(stale.name()) && line.contains("Following "))
				.count() == 2);
		stepDown(leader);
		assertThat(this.release.watchedLeader().name()).isEqualTo(stale.name());
		assertThat(this.release.leaseSignature()).as("the new leader's claim").contains(stale.containerId("app"));

		// Cut off, it cannot correct its claim when the status catches up.
		this.release.node.cutOff(List.of(stale.address()));
		this.release.kubectl("delete", "-f", freeze);
		assertNoTakeoverAfterTheExitOf(stale, "app");
	}

	private void assertNoTakeoverAfterTheExitOf(PodView pod, String container) {
		int terms = this.release.ledger.reigns().size();
		Release.await("the reported exit")
			.until(() -> this.release.pod(pod.name())
				.container(container)
				.findValues("terminated")
				.toString()
				.contains(pod.containerId(container)));
		assertThat(this.release.ledger.awaitWorkAfter(Duration.ofSeconds(3)).name()).isEqualTo(pod.name());
		assertThat(this.release.ledger.reigns()).hasSize(terms);
	}

	private String freezePodStatus(PodView pod) {
		String policy = this.release
			.write("""
					apiVersion: admissionregistration.k8s.io/v1
					kind: ValidatingAdmissionPolicy
					metadata: {name: frozen-status}
					spec:
					  matchConstraints:
					    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/status], resourceNames: [%s]}]
					  validations: [{expression: "false"}]
					---
					apiVersion: admissionregistration.k8s.io/v1
					kind: ValidatingAdmissionPolicyBinding
					metadata: {name: frozen-status}
					spec: {policyName: frozen-status, validationActions: [Deny]}
					"""
				.formatted(pod.name()))
			.toString();
		this.release.kubectl("apply", "-f", policy);
		Release.await("the policy")
			.untilAsserted(() -> assertThatThrownBy(() -> this.release.kubectl("patch", "pod", pod.name(),
					"--subresource=status", "--dry-run=server", "-p", "{\"status\":{\"message\":\"x\"}}"))
				.hasMessageContaining("frozen-status"));
		return policy;
	}

}
