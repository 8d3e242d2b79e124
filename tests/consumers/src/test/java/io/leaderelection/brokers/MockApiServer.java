package io.leaderelection.brokers;

import java.net.InetAddress;
import java.util.HashMap;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;

/**
 * Holds the Lease of replicas that really elect.
 */
final class MockApiServer implements AutoCloseable {

	private final KubernetesMockServer server = new KubernetesMockServer(new Context(), new MockWebServer(),
			new HashMap<>(), new KubernetesCrudDispatcher(), false);

	private final KubernetesClient client;

	MockApiServer() {
		this.server.init(InetAddress.getLoopbackAddress(), 0);
		this.client = newClient();
		// The mock, unlike a real server, does not create on a PUT.
		this.client
			.resource(
					new LeaseBuilder().withNewMetadata().withName("app").endMetadata().withNewSpec().endSpec().build())
			.create();
	}

	KubernetesClient newClient() {
		return new KubernetesClientBuilder().withHttpClientFactory(new JdkHttpClientFactory())
			.withConfig(new ConfigBuilder(Config.empty()).withMasterUrl("http://127.0.0.1:" + this.server.getPort())
				.withNamespace("test")
				.build())
			.build();
	}

	Lease lease() {
		return this.client.leases().withName("app").get();
	}

	@Override
	public void close() {
		this.client.close();
		this.server.destroy();
	}

}
