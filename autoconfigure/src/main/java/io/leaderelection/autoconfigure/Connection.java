package io.leaderelection.autoconfigure;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.springframework.context.ApplicationContext;

import io.leaderelection.transport.ApiClient;

/**
 * How the starter reaches the API server.
 */
final class Connection {

	private final Config config;

	private Connection(Config config) {
		this.config = config;
	}

	/**
	 * Takes the settings of the application's client, or else of the pod or kubeconfig.
	 */
	static Connection of(ApplicationContext context) {
		// With several clients and no primary this fails, rather than guess the cluster.
		KubernetesClient client = context.getBeanProvider(KubernetesClient.class).getIfAvailable();
		return new Connection((client != null) ? client.getConfiguration() : Config.autoConfigure(null));
	}

	Config config() {
		return this.config;
	}

	ApiClient newClient() {
		return new ApiClient(this.config);
	}

	/** The server and the way there, for messages. */
	String route() {
		return this.config.getMasterUrl();
	}

}
