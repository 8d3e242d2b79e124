package io.leaderelection.chart;

import java.io.IOException;
import java.nio.file.Files;

import io.fabric8.kubernetes.api.model.autoscaling.v1.ScaleBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Child;

import static io.leaderelection.chart.Helm.CHART;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Who owns the number of replicas, which only a real API server decides.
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
