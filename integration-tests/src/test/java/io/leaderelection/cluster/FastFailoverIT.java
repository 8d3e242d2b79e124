package io.leaderelection.cluster;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import org.junit.jupiter.api.Test;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class FastFailoverIT extends ReleaseSuite {

	/** Longer than any wait here, so that a takeover can only be by proof of death. */
	private static final String NO_EXPIRY = "leaderElection.leaseDuration=900,leaderElection.renewDeadline=600";

	@Test
	void aKilledOrOutOfMemoryLeaderIsSucceededWithoutExpiry() {
		this.release.helm("--wait", NO_EXPIRY, "replicaCount=1");
		PodView only = this.release.watchedLeader();
		this.release.signal(only, "app", "KILL");
		assertThat(this.release.ledger.awaitReign(2).name()).as("a single replica recovers its Lease")
			.isEqualTo(only.name());

		this.release.kubectl("scale", "deployment/app", "--replicas=3");
		this.release.awaitPods(3, PodView::isReady);
		this.release.signal(this.release.watchedLeader(), "app", "KILL");
		assertThat(this.release.ledger.awaitReign(3).name()).isNotEqualTo(only.name());

		PodView leader = this.release.watchedLeader();
		this.release.node.run("touch",
				"/proc/" + this.release.node.pid(leader.containerId("app")) + "/root/tmp/exhaust-the-heap");
		assertThat(this.release.ledger.awaitReign(4).name()).isNotEqualTo(leader.name());
		assertThat(this.release.logs()).contains("Terminating due to java.lang.OutOfMemoryError");
	}

	@Test
	void soIsOneThatCrashesInItsGrantedListener() {
		this.release.helm("--wait", NO_EXPIRY);
		PodView leader = this.release.watchedLeader();
		PodView crasher = others(leader).get(0);
		this.release.node.run("touch",
				"/proc/" + this.release.node.pid(crasher.containerId("app")) + "/root/tmp/crash-when-granted");
		stepDown(leader);
		Release.await("the crash")
			.until(() -> this.release.pod(crasher.name()).container("app").findValuesAsText("exitCode").contains("3"));
		assertThat(this.release.ledger.awaitWork().token()).isGreaterThan(this.release.ledger.awaitReign(1).token());
	}

	@Test
	void aPausedPartitionedOrForceDeletedLeaderIsWaitedOut() {
		this.release.helm("--wait", QUICK, "leaderElection.onLost=rejoin", "probes.liveness.failureThreshold=100");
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

	private void assertTheSuccessorWaits(Runnable fault) {
		int terms = this.release.ledger.reigns().size();
		Instant renewed = leaseTime("renewTime");
		fault.run();
		this.release.ledger.awaitReign(terms + 1);
		assertThat(leaseTime("acquireTime")).isAfter(renewed.plusSeconds(9));
	}

	private Instant leaseTime(String field) {
		return Instant.parse(this.release.get("lease/app").path("spec").path(field).asText());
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
