package io.leaderelection.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Release;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class DeploymentIT extends ReleaseSuite {

	@Test
	void theSamplesImageServesAndOutlastsARolloutWithWrongRbac() {
		this.release.helm("--wait", PAIR, "image.tag=" + this.release.node.loadJibImage());
		allServeAndOneRotates();
		podsWithoutRbacStallTheRollout();

		this.release.node.run("helm", "uninstall", Release.NAME, "--namespace", this.release.namespace);
		assertThat(this.release.kubectl("get", "leases,roles,services,pdb", "-o", "name"))
			.isEqualTo("lease.coordination.k8s.io/app");
	}

	private void allServeAndOneRotates() {
		String leader = this.release.ledger.awaitWork().identity();
		Release.await("the Secret").until(() -> this.release.logs().contains("Rotated the credential"));
		assertThat(this.release.pods()).hasSize(2)
			.allSatisfy((pod) -> assertThat(this.release.curl("http://" + pod.address() + ":8080/credential"))
				.contains(leader));
		assertThat(this.release.logs().lines()).filteredOn((line) -> line.contains("Rotated"))
			.allMatch((line) -> leader.startsWith(line.split(" ")[0]));
		assertThat(this.release.logs()).doesNotContain("WARN");
	}

	private void podsWithoutRbacStallTheRollout() {
		List<String> working = this.release.pods().stream().map(PodView::name).toList();
		this.release.kubectl("set", "serviceaccount", "deployment/app", "default");
		Release.await("the refusal").until(() -> this.release.logs().contains("bind this Role"));
		this.release.awaitPods(3, PodView::hasStarted);
		Release.await("a stalled rollout")
			.during(Duration.ofSeconds(5))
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
