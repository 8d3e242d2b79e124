package io.leaderelection.chart;

import java.nio.file.Path;
import java.util.stream.Stream;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.dsl.RollableScalableResource;
import io.leaderelection.harness.ApiServer;
import io.leaderelection.harness.Child;

/**
 * The release "shop" on the shared API server, where no controller or kubelet runs.
 */
public final class Installation {

	private final Helm helm = new Helm();

	private final ApiServer server = ApiServer.shared();

	private final String namespace;

	public Installation(String namespace) {
		this.namespace = namespace;
	}

	/** Installs or upgrades, and returns Helm's output. */
	public String upgrade(Path chart, String values, String... flags) {
		return Child.run(command(chart, values, flags));
	}

	String[] command(Path chart, String values, String... flags) {
		return Stream.concat(Stream.of("helm", "upgrade", "--install", "shop", chart.toString(),
				"--namespace=" + this.namespace, "--kubeconfig=" + this.server.kubeconfig(),
				"--values=" + this.helm.file(Helm.IMAGE), "--values=" + this.helm.file(values)), Stream.of(flags))
			.toArray(String[]::new);
	}

	public RollableScalableResource<Deployment> deployment() {
		return this.server.admin().apps().deployments().inNamespace(this.namespace).withName("shop");
	}

}
