package io.leaderelection.cluster;

import java.util.List;

import io.leaderelection.compatibility.ReleasedSample;
import io.leaderelection.harness.PodView;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("long")
class ReleasedImageIT extends ReleaseSuite {

	@Test
	void theLastReleasesSampleRunsUnderThisChartAndIsUpgraded() {
		this.release.helm("--wait", PAIR, LEADER_SERVICE, ReleasedSample.loadImage(this.release.node));
		List<PodView> old = this.release.awaitPods(2, PodView::isReady);
		awaitOnlyTheLeaderIn("app-leader");
		assertThat(old).allMatch((pod) -> pod.restarts() == 0).noneMatch((pod) -> pod.hasVersion("1"));
		assertThat(this.release.logs()).doesNotContain("WARN");

		this.release.helm("--wait", PAIR, "leaderElection.pod.candidateLabel=role=active", "podLabels.role=active");
		this.release.awaitPods(2, (pod) -> pod.isReady() && pod.hasVersion("1"));
		awaitOnlyTheLeaderIn("app-leader");
	}

}
