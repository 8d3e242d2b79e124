package io.leaderelection.autoconfigure;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.Utils;
import org.springframework.context.ApplicationContext;

import io.leaderelection.transport.ApiClient;
import io.leaderelection.transport.Connector;
import io.leaderelection.transport.Kubeconfig;
import io.leaderelection.transport.UnusableConnectionException;

/**
 * How the starter reaches the API server.
 */
final class Connection {

	private final Config config;

	private final Connector connector;

	private Connection(Config config) {
		this.config = config;
		this.connector = new Connector(config);
	}

	/**
	 * Takes the settings of the application's client, or else of the pod or kubeconfig.
	 * @throws UnusableConnectionException if they cannot work
	 */
	static Connection of(ApplicationContext context) {
		// With several clients and no primary this fails, rather than guess the cluster.
		KubernetesClient client = context.getBeanProvider(KubernetesClient.class).getIfAvailable();
		try {
			return new Connection((client != null) ? client.getConfiguration() : Config.autoConfigure(null));
		}
		catch (UnusableConnectionException ex) {
			throw ex;
		}
		catch (RuntimeException ex) {
			throw new UnusableConnectionException(
					"The settings for the Kubernetes API server cannot be read: " + Kubeconfig.problem(ex),
					"Check the kubeconfig " + Utils.getSystemPropertyOrEnvVar("kubeconfig", "~/.kube/config")
							+ ", and any KUBERNETES_* variables and kubernetes.* system properties.");
		}
	}

	Config config() {
		return this.config;
	}

	ApiClient newClient() {
		return new ApiClient(this.connector);
	}

	/** The server and the way there, for messages. */
	String route() {
		return this.connector.describeRoute();
	}

}
