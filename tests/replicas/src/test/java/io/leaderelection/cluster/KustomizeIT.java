package io.leaderelection.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

import io.leaderelection.chart.Helm;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Release;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class KustomizeIT extends ReleaseSuite {

	@Test
	void theRenderedChartAndTheBaseElectInTheOverlaysNamespace() throws IOException {
		Path overlay = Project.newDirectory("overlay");
		Files.writeString(overlay.resolve("chart.yaml"), Child.run(new Helm().template(Helm.CHART, "shop",
				"{replicaCount: 1, image: {repository: example.com/my-app, tag: '1'}}")));
		Files.writeString(overlay.resolve("kustomization.yaml"), """
				namespace: %s
				resources: [chart.yaml, %s]
				images: [{name: example.com/my-app, newName: localhost/sample-app}]
				replicas: [{name: my-app, count: 1}]
				""".formatted(this.release.namespace, overlay.relativize(Project.ROOT.resolve("manifests"))));
		this.release.kubectl("apply", "-f",
				this.release.write(this.release.kubectl("kustomize", overlay.toString())).toString());

		List<PodView> pods = this.release.awaitPods(2, PodView::isReady);
		for (String application : List.of("shop", "my-app")) {
			Release.await("a leader of " + application)
				.ignoreExceptionsInstanceOf(AssertionError.class)
				.until(() -> this.release.get("lease/" + application).at("/spec/holderIdentity").asText(),
						(holder) -> pods.stream().anyMatch((pod) -> holder.startsWith(pod.name())));
		}
		assertThat(this.release.logs()).doesNotContain("bind this Role");
	}

}
