package io.leaderelection.cluster;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import io.leaderelection.harness.Child;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Release;
import io.leaderelection.recorder.RecordedWrites;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class RoutingIT extends ReleaseSuite {

	private static final String LABEL = "leaderelection.io/leader";

	private static final int ROLLING_UPDATES = Integer.getInteger("rolling.updates", 1);

	/** Outlasts the test, so that nothing that follows a deletion is owed to SIGTERM. */
	private static final String LONG_PRE_STOP = "preStopSeconds=90";

	@Test
	void readinessRoutesToTheLeader() {
		assertThat(this.release.helm(PAIR, "leaderElection.followersReady=false")).contains("helm --wait");
		this.release.awaitPods(2, PodView::hasStarted);
		PodView first = awaitOnlyTheLeaderIn("app");

		this.release.helm(PAIR, "image.tag=2", LONG_PRE_STOP);
		this.release.awaitPods(2, (pod) -> pod.hasVersion("2") && pod.hasStarted());
		assertThat(awaitOnlyTheLeaderIn("app").name()).isNotEqualTo(first.name());

		aScaleDownKeepsTheLeader("app");
		theSuccessorIsRoutedToBeforeSigterm("app");
	}

	@Test
	void theLabelRoutesToTheLeader() {
		// Forwarding would make up for a Service that leads to the wrong pod.
		this.release.helm("--wait", LEADER_SERVICE, "preStopSeconds=5",
				"args={--leader-election.forwarding.enabled=false}");
		theLabelIsReconciled();
		noRequestFailsAndNoWriteIsLostInRollingUpdates();
		aScaleDownKeepsTheLeader("app-leader");
		theSuccessorIsRoutedToBeforeSigterm("app-leader");
	}

	private void theLabelIsReconciled() {
		PodView leader = this.release.watchedLeader();
		this.release.kubectl("label", "pod", others(leader).get(0).name(), LABEL + "=true");
		this.release.kubectl("label", "pod", leader.name(), LABEL + "-");
		awaitLabelOnlyOn(leader);

		this.release.signal(leader, "app", "KILL");
		awaitLabelOnlyOn(this.release.pod(this.release.ledger.awaitReign(2).name()));
		this.release.awaitPods(3, (pod) -> pod.isReady() && (pod.restarts() == 1 || !pod.name().equals(leader.name())));
		awaitOnlyTheLeaderIn("app-leader");
	}

	private void noRequestFailsAndNoWriteIsLostInRollingUpdates() {
		try (Child reads = new Child(this.release.node.inside("curl", "--silent", "--noproxy", "*", "--max-time", "20",
				"--rate", "20/s", "-H", "Connection: close", "-o", "/dev/null", "-w", "%{stderr}%{http_code}\\n",
				this.release.serviceUrl("app") + "/leader?[1-60000]"));
				Child writes = new Child(this.release.node.inside(Project.java("java"), "-XX:TieredStopAtLevel=1",
						"-cp", Project.TARGET.resolve("test-classes").toString(), RetryingClient.class.getName(),
						this.release.serviceUrl("app-leader") + "/writes/"))) {
			reads.awaitOutput("200");
			writes.awaitOutput(RetryingClient.WRITTEN);
			for (int update = 1; update <= ROLLING_UPDATES; update++) {
				rollTo((update % 2 == 1) ? "2" : "1", (update == ROLLING_UPDATES) ? LONG_PRE_STOP : "preStopSeconds=5");
			}
			assertThat(reads.isAlive()).isTrue();
			assertThat(reads.output().lines()).hasSizeGreaterThan(100).containsOnly("200");
			assertEveryWriteArrived(writes);
		}
	}

	private void rollTo(String tag, String preStop) {
		this.release.helm("--wait", LEADER_SERVICE, "image.tag=" + tag, preStop);
		this.release.awaitPods(3, (pod) -> pod.isReady() && pod.hasVersion(tag));
		assertThat(awaitOnlyTheLeaderIn("app-leader").hasVersion(tag)).isTrue();
	}

	private void assertEveryWriteArrived(Child client) {
		// Each of its threads must get past the updates, and not be retrying for ever.
		int before = client.output().length();
		Release.await("a further write of each thread")
			.until(() -> client.output()
				.substring(before)
				.lines()
				.filter((line) -> line.startsWith(RetryingClient.WRITTEN))
				.map((line) -> line.split("-")[0])
				.distinct()
				.count() == RetryingClient.THREADS);
		List<String> outcomes = client.output().lines().toList();
		assertThat(outcomes).hasSizeGreaterThan(100)
			.filteredOn((line) -> !line.startsWith(RetryingClient.WRITTEN))
			.as("lost writes")
			.isEmpty();
		Release.await("the pods' record of each write").untilAsserted(() -> {
			Set<String> unrecorded = outcomes.stream()
				.map((line) -> line.split(" ")[1])
				.collect(Collectors.toCollection(HashSet::new));
			this.release.logs()
				.lines()
				.filter((line) -> line.contains(RecordedWrites.MARK))
				.forEach((line) -> unrecorded.remove(line.substring(line.lastIndexOf(' ') + 1)));
			assertThat(unrecorded).isEmpty();
		});
		System.out.printf("%d writes in %d rolling updates, %d of them retried%n", outcomes.size(), ROLLING_UPDATES,
				outcomes.stream().filter((line) -> !line.endsWith(" 1")).count());
	}

	private void aScaleDownKeepsTheLeader(String service) {
		// Left alone, a scale-down would keep the oldest pod, which tends to be the
		// leader.
		int terms = this.release.ledger.reigns().size() + 1;
		stepDown(this.release.leader());
		PodView leader = this.release.pod(this.release.ledger.awaitReign(terms).name());
		awaitOnly(leader, service);

		this.release.kubectl("scale", "deployment/app", "--replicas=1");
		assertThat(this.release.awaitLivePods(1, PodView::isReady).get(0).name()).isEqualTo(leader.name());
		assertThat(this.release.ledger.reigns()).hasSize(terms);
	}

	/** The pods of the scale-down are still terminating, and must let the new one win. */
	private void theSuccessorIsRoutedToBeforeSigterm(String service) {
		this.release.kubectl("scale", "deployment/app", "--replicas=2");
		this.release.awaitLivePods(2, PodView::hasStarted);
		PodView leader = this.release.leader();
		PodView heir = others(leader).get(0);
		Release.await("the new follower").until(() -> logOf(heir).contains("Following "));
		int terms = this.release.ledger.reigns().size();

		this.release.kubectl("delete", "pod", leader.name(), "--wait=false");
		assertThat(this.release.ledger.awaitReign(terms + 1).name()).isEqualTo(heir.name());
		awaitOnly(heir, service);
		assertThat(this.release.ledger.awaitRevoked(terms).reason()).isEqualTo("SHUTDOWN");
		assertThat(logOf(leader)).as("a sign of SIGTERM").doesNotContain("The context is closing");
		assertThat(this.release.curl("http://" + leader.address() + ":8080/leader")).contains("\"leading\":false");
	}

	private String logOf(PodView pod) {
		return this.release.logs()
			.lines()
			.filter((line) -> line.startsWith(pod.name()))
			.collect(Collectors.joining("\n"));
	}

	@Test
	void aRestartedContainerClearsItsOwnLabelBeforeItIsReady() {
		this.release.helm("--wait", "replicaCount=1", LEADER_SERVICE, "leaderElection.fastFailover=false",
				"leaderElection.leaseDuration=600");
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

}
