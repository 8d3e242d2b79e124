package io.leaderelection.cluster;

import io.leaderelection.harness.Node;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Tag("long")
class TwoNodesIT extends ReleaseSuite {

	@BeforeEach
	void addTheSecondNode() {
		this.release.node.useSecond();
	}

	@Test
	void replicasSpreadSurviveADrainAndWaitOutALostNode() {
		this.release.helm("--wait", PAIR, QUICK, LEADER_SERVICE);
		assertThat(this.release.pods()).extracting(PodView::node).containsExactlyInAnyOrder(Node.FIRST, Node.SECOND);
		drainTheLeadersNode(leadFrom(Node.FIRST));
		cutOffTheLeadersNode();
	}

	private PodView leadFrom(String node) {
		PodView leader = this.release.leader();
		if (!leader.node().equals(node)) {
			int terms = this.release.ledger.reigns().size();
			stepDown(leader);
			leader = this.release.pod(this.release.ledger.awaitReign(terms + 1).name());
		}
		assertThat(leader.node()).isEqualTo(node);
		return leader;
	}

	private void drainTheLeadersNode(PodView leader) {
		PodView follower = others(leader).get(0);
		int terms = this.release.ledger.reigns().size();
		Release.await("the budget")
			.until(() -> this.release.get("pdb/app").at("/status/disruptionsAllowed").asInt() == 1);
		// With nowhere to go, the replacement stays Pending and the budget stays spent.
		this.release.kubectl("cordon", follower.node());
		drain(leader.node(), "120s");
		assertThat(this.release.ledger.awaitRevoked(terms).reason()).isEqualTo("SHUTDOWN");
		awaitOnly(follower, "app-leader");

		assertThatThrownBy(() -> drain(follower.node(), "3s"))
			.hasMessageContaining("violate the pod's disruption budget");
		// In turn, since the replacement goes to whichever node opens first.
		this.release.kubectl("uncordon", leader.node());
		this.release.awaitPods(2, PodView::isReady);
		this.release.kubectl("uncordon", follower.node());
		assertThat(this.release.ledger.reigns()).hasSize(terms + 1);
	}

	private void drain(String node, String timeout) {
		this.release.kubectl("drain", node, "--delete-emptydir-data", "--timeout", timeout);
	}

	private void cutOffTheLeadersNode() {
		PodView leader = this.release.watchedLeader();
		PodView follower = others(leader).get(0);
		assertThat(leader.node()).isEqualTo(Node.SECOND);
		int terms = this.release.ledger.reigns().size();
		assertTheSuccessorWaits(() -> {
			this.release.node.cutOffSecond();
			// As the control plane does in the end. The pod cannot know, and works on.
			this.release.kubectl("delete", "pod", leader.name(), "--wait=false");
		});
		assertThat(this.release.ledger.awaitRevoked(terms).reason()).isEqualTo("LOST");
		awaitOnly(follower, "app-leader");
		assertThat(this.release.pod(leader.name()).container("app")).as("the status, which its kubelet cannot update")
			.isEqualTo(leader.container("app"));
	}

}
