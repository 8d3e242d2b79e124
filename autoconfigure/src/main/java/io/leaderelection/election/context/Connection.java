package io.leaderelection.election.context;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.Utils;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.Connector;
import io.leaderelection.election.kubernetes.http.Kubeconfig;
import io.leaderelection.election.kubernetes.http.LentConfig;
import io.leaderelection.election.kubernetes.http.UnusableConnectionException;

import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * How the starter reaches the API server.
 */
public final class Connection {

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
		Class<?> type = ClassUtils.isPresent(LentConfig.CLIENT, context.getClassLoader())
				? ClassUtils.resolveClassName(LentConfig.CLIENT, context.getClassLoader()) : null;
		// With several clients and no primary this fails, rather than guess the cluster.
		Object client = (type != null) ? context.getBeanProvider(type).getIfAvailable() : null;
		try {
			return new Connection(
					(type != null && client != null) ? LentConfig.of(type, client) : Config.autoConfigure(null));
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

	public Config config() {
		return this.config;
	}

	public ApiClient newClient() {
		return new ApiClient(this.connector);
	}

	/** The server and the way there, for messages. */
	String route() {
		return this.connector.describeRoute();
	}

}
