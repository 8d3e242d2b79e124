package io.leaderelection.chart;

import java.io.IOException;
import java.nio.file.Files;

import io.fabric8.kubernetes.api.model.autoscaling.v1.ScaleBuilder;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Child;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.chart.Helm.CHART;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Upgrades whose outcome depends on what a real API server holds.
 */
class UpgradeIT extends ArenaSuite {

	private Installation shop;

	@BeforeEach
	void prepare() {
		this.shop = new Installation(this.arena.namespace);
	}

	@Test
	void aNullReplicaCountLeavesTheNumberToOthers() {
		this.shop.upgrade(CHART, "replicaCount: 3");
		this.shop.upgrade(CHART, "replicaCount: null");
		assertThat(replicas()).as("Kubernetes' default").isEqualTo(1);
		scaleTo(4);
		this.shop.upgrade(CHART, "{replicaCount: null, image: {tag: '2'}}");
		assertThat(replicas()).isEqualTo(4);
	}

	@Test
	void anUpgradeAfterScalingConflictsUnlessAutoscalingIsOn() throws IOException {
		this.shop.upgrade(CHART, "");
		scaleTo(4);
		try (Child helm = new Child(this.shop.command(CHART, "image: {tag: '2'}"))) {
			assertThat(helm.awaitExit()).isEqualTo(1);
			assertThat(helm.output()).contains("conflict", ".spec.replicas");
		}
		this.shop.upgrade(CHART, "image: {tag: '2'}", "--force-conflicts");
		assertThat(replicas()).isEqualTo(2);

		// These values turn autoscaling on, and the server validates all that they add.
		String platform = Files.readString(PlatformValuesIT.VALUES);
		scaleTo(5);
		assertThat(this.shop.upgrade(CHART, platform)).contains("resources.requests.cpu, which is not set");
		assertThat(replicas()).isEqualTo(5);
		scaleTo(6);
		assertThat(this.shop.upgrade(CHART, platform, "--set=resources.requests.cpu=1"))
			.doesNotContain("resources.requests.cpu");
		assertThat(replicas()).isEqualTo(6);
	}

	@ParameterizedTest
	@ValueSource(strings = { "id: other", "namespace: default", "enabled: false" })
	void aRollingUpdateToAnotherElectionIsRefused(String change) {
		this.shop.upgrade(CHART, "");
		try (Child helm = new Child(this.shop.command(CHART, "{replicaCount: 1, leaderElection: {" + change + "}}"))) {
			assertThat(helm.awaitExit()).isEqualTo(1);
			assertThat(helm.output()).contains("use the Lease " + this.arena.namespace + "/shop,", "both would lead");
		}
	}

	@Test
	void bothRemediesForThatWork() {
		this.shop.upgrade(CHART, "");
		this.shop.upgrade(CHART, "{leaderElection: {id: second}, strategy: {type: Recreate}}");
		this.shop.upgrade(CHART, "{leaderElection: {id: second}, replicaCount: 0}");
		assertThat(this.shop.upgrade(CHART, "leaderElection: {id: third}")).contains("get lease third");
		assertThat(replicas()).isEqualTo(2);
	}

	/** Through the subresource, as kubectl and autoscalers do. */
	private void scaleTo(int replicas) {
		this.shop.deployment()
			.scale(new ScaleBuilder(this.shop.deployment().scale()).editSpec()
				.withReplicas(replicas)
				.endSpec()
				.build());
	}

	private int replicas() {
		return this.shop.deployment().require().getSpec().getReplicas();
	}

}
