package io.leaderelection.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

import org.junit.jupiter.api.Test;

import io.leaderelection.harness.Child;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Release;

import static org.assertj.core.api.Assertions.assertThat;

class DeploymentIT extends ReleaseSuite {

	@Test
	void threeReplicasServeSurviveAnUpgradeAndKeepTheirBudget() {
		this.release.helm("--wait");
		allServeAndOneRotates();
		noRequestFailsInARollingUpgrade();
		theBudgetAdmitsOneEviction();
		podsWithoutRbacStallTheRollout();

		this.release.node.run("helm", "uninstall", Release.NAME, "--namespace", this.release.namespace);
		assertThat(this.release.kubectl("get", "leases,roles,services,pdb", "-o", "name"))
			.isEqualTo("lease.coordination.k8s.io/app");
	}

	private void allServeAndOneRotates() {
		String leader = this.release.ledger.awaitWork().identity();
		Release.await("the Secret").until(() -> this.release.logs().contains("Rotated the credential"));
		assertThat(this.release.pods()).hasSize(3)
			.allSatisfy((pod) -> assertThat(this.release.curl("http://" + pod.address() + ":8080/credential"))
				.contains(leader));
		assertThat(this.release.logs().lines()).filteredOn((line) -> line.contains("Rotated"))
			.allMatch((line) -> leader.startsWith(line.split(" ")[0]));
		assertThat(this.release.logs()).doesNotContain("WARN");
	}

	private void noRequestFailsInARollingUpgrade() {
		String url = this.release.serviceUrl(Release.NAME) + "/leader?[1-6000]";
		try (Child load = new Child(
				this.release.node.inside("curl", "--silent", "--noproxy", "*", "--max-time", "20", "--rate", "20/s",
						"-H", "Connection: close", "-o", "/dev/null", "-w", "%{stderr}%{http_code}\\n", url))) {
			load.awaitOutput("200");
			this.release.helm("--wait", "image.tag=2");
			this.release.awaitPods(3, (pod) -> pod.isReady() && pod.hasVersion("2"));
			assertThat(load.isAlive()).isTrue();
			assertThat(load.output().lines()).hasSizeGreaterThan(100).containsOnly("200");
		}
		assertThat(this.release.leader().hasVersion("2")).isTrue();
	}

	private void theBudgetAdmitsOneEviction() {
		Release.await("the budget")
			.until(() -> this.release.get("pdb/app").at("/status/disruptionsAllowed").asInt() == 1);
		List<PodView> pods = this.release.pods();
		assertThat(evict(pods.get(0))).contains("Success");
		assertThat(evict(pods.get(1))).contains("violate the pod's disruption budget");
		this.release.awaitPods(3, PodView::isReady);
	}

	private String evict(PodView pod) {
		Path body = this.release.write(
				"{\"apiVersion\":\"policy/v1\",\"kind\":\"Eviction\",\"metadata\":{\"name\":\"" + pod.name() + "\"}}");
		try (Child kubectl = new Child(this.release.node.inside("kubectl", "create", "--raw",
				"/api/v1/namespaces/" + this.release.namespace + "/pods/" + pod.name() + "/eviction", "-f",
				body.toString()))) {
			kubectl.awaitExit();
			return kubectl.output();
		}
	}

	private void podsWithoutRbacStallTheRollout() {
		List<String> working = this.release.pods().stream().map(PodView::name).toList();
		this.release.kubectl("set", "serviceaccount", "deployment/app", "default");
		Release.await("the refusal").until(() -> this.release.logs().contains("bind this Role"));
		this.release.awaitPods(4, PodView::hasStarted);
		Release.await("a stalled rollout")
			.during(Duration.ofSeconds(6))
			.untilAsserted(() -> assertThat(this.release.pods()).filteredOn(PodView::isReady)
				.extracting(PodView::name)
				.isEqualTo(working));
		assertThat(working).contains(this.release.leader().name());
	}

	@Test
	void thePlainManifestsElectALeader() throws IOException {
		String manifests = Files.readString(Project.ROOT.resolve("manifests/leader-election.yaml"))
			.replace("example.com/my-app:1", "localhost/sample-app:1");
		this.release.kubectl("apply", "-f", this.release.write(manifests).toString());
		List<PodView> pods = this.release.awaitPods(2, PodView::isReady);
		assertThat(pods)
			.filteredOn(
					(pod) -> this.release.curl("http://" + pod.address() + ":8080/leader").contains("\"leading\":true"))
			.hasSize(1);
		Release.await("fast failover")
			.until(() -> this.release.get("lease/my-app").toString().contains("containerd://"));
	}

}
