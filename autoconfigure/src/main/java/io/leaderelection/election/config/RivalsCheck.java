package io.leaderelection.election.config;

import java.util.stream.Stream;

import io.leaderelection.election.support.LogText;

import org.springframework.boot.cloud.CloudPlatform;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Refuses to lead beside replicas that may lead without seeing this one, until the
 * application says that there are none.
 */
final class RivalsCheck {

	private static final String MIGRATE = "migrate-from-config-map";

	private static final String LEASE_ELECTOR = "spring.cloud.kubernetes.leader.election.";

	private RivalsCheck() {
	}

	static void checkWhileOff(LeaderElectionProperties properties, Environment environment) {
		if (properties.enabled() != null) {
			return;
		}
		// Boot's sign of Kubernetes can be found on a laptop too.
		Stream.of(CloudPlatform.values())
			.filter((platform) -> platform != CloudPlatform.NONE && platform != CloudPlatform.KUBERNETES
					&& platform.isActive(environment))
			.findFirst()
			.ifPresent((platform) -> {
				throw new InvalidElectionPropertyException("enabled", null,
						"and the platform is " + platform + ", not Kubernetes, so every instance would lead",
						"Set it to true to elect through a kubeconfig. If only one instance ever runs, or this is a test, set it to false.");
			});
	}

	static void checkSpringCloud(LeaderElectionProperties properties, Environment environment) {
		if (Binder.get(environment).bind(LeaderElectionProperties.PREFIX + "." + MIGRATE, Boolean.class).isBound()) {
			return;
		}
		if (!usesLeaseElector(environment)) {
			throw refusal("ConfigMap elector", "Set it to true for the rollout that replaces them");
		}
		if (environment.getProperty(LEASE_ELECTOR + "use-config-map-as-lock", Boolean.class, false)) {
			throw refusal("elector on a ConfigMap", "Stop them all first");
		}
		String name = environment.getProperty(LEASE_ELECTOR + "lock-name", "spring-k8s-leader-election-lock");
		String namespace = environment.getProperty(LEASE_ELECTOR + "lock-namespace", "default");
		if (!name.equals(properties.leaseName()) || !namespace.equals(properties.namespace())) {
			throw refusal("elector on another Lease", "To share theirs, set leader-election.lease-name to "
					+ LogText.of(name) + " and leader-election.namespace to " + LogText.of(namespace));
		}
	}

	static boolean usesLeaseElector(Environment environment) {
		return environment.getProperty(LEASE_ELECTOR + "enabled", Boolean.class, false);
	}

	private static InvalidElectionPropertyException refusal(String elector, String remedy) {
		return new InvalidElectionPropertyException(MIGRATE, null,
				"and replicas that still run Spring Cloud Kubernetes' " + elector + " would lead beside this one",
				remedy + ". If none is left, set leader-election." + MIGRATE + " to false.");
	}

}
