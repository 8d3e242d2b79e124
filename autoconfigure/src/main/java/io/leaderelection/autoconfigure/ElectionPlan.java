package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

import io.fabric8.kubernetes.client.Config;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

import io.leaderelection.election.Timings;
import io.leaderelection.kubernetes.ObjectName;
import io.leaderelection.runtime.ElectionSettings;
import io.leaderelection.runtime.SoloLeaseStore;

/**
 * The properties, checked, with every default worked out. Whether the election is on is
 * decided here and not by a condition, so that it is still a run-time choice after AOT
 * processing.
 */
final class ElectionPlan {

	static final String SPRING_CLOUD_ELECTOR = "org.springframework.cloud.kubernetes.fabric8.leader.Fabric8LeadershipController";

	private static final Path POD_NAMESPACE_FILE = Path.of("/var/run/secrets/kubernetes.io/serviceaccount/namespace");

	private final LeaderElectionProperties properties;

	private final Environment environment;

	private final boolean springCloudPresent;

	private final boolean enabled;

	private final Timings timings;

	private final @Nullable String leaseName;

	private final @Nullable String leaseNamespace;

	private final @Nullable String podName;

	private final @Nullable String podLabel;

	private final String identity;

	ElectionPlan(LeaderElectionProperties properties, Environment environment, boolean springCloudPresent) {
		KeyRules.check(environment);
		this.properties = properties;
		this.environment = environment;
		this.springCloudPresent = springCloudPresent;
		this.enabled = Objects.requireNonNullElse(properties.enabled(), isInKubernetes());
		this.timings = TimingRules.check(properties);
		this.leaseName = text(properties.leaseName()).map((name) -> NameRules.objectName("lease-name", name))
			.or(() -> setting("spring.application.name").map(NameRules::derive))
			.orElse(null);
		this.leaseNamespace = text(properties.namespace()).or(() -> springCloudSetting("leader.namespace"))
			.or(() -> springCloudSetting("client.namespace"))
			.map(NameRules::namespace)
			.orElse(null);
		this.podName = text(properties.pod().name()).map((name) -> NameRules.objectName("pod.name", name))
			.or(() -> setting("POD_NAME"))
			.or(() -> setting("HOSTNAME"))
			.orElse(null);
		this.podLabel = text(properties.pod().label()).map(NameRules::labelKey).orElse(null);
		this.identity = text(properties.identity()).map(NameRules::identity)
			.orElse(Objects.requireNonNullElse(this.podName, "replica")) + "_" + UUID.randomUUID();
		checkMigration();
	}

	private void checkMigration() {
		if (this.properties.migrateFromConfigMap() && !this.properties.followersReady()) {
			throw new InvalidElectionPropertyException("migrate-from-config-map", true,
					"but only a Ready pod can take the ConfigMap lock, and with leader-election.followers-ready=false no follower is Ready",
					"Set followers-ready to true until the migration is over.");
		}
		if (this.properties.migrateFromConfigMap() && !this.springCloudPresent) {
			throw new InvalidElectionPropertyException("migrate-from-config-map", true,
					"but spring-cloud-kubernetes-fabric8-leader is not on the classpath",
					"Keep that dependency until the migration is over.");
		}
	}

	/**
	 * Not Boot's cloud platform, which a property can override either way, and which any
	 * pair such as ORDER_SERVICE_HOST and ORDER_SERVICE_PORT on a laptop satisfies.
	 */
	boolean isInKubernetes() {
		return this.environment.containsProperty("KUBERNETES_SERVICE_HOST");
	}

	boolean isEnabled() {
		return this.enabled;
	}

	/** Whether the old elector is there, with nothing said about migrating from it. */
	boolean risksOverlapWithSpringCloud() {
		return this.springCloudPresent && !Binder.get(this.environment)
			.bind(LeaderElectionProperties.PREFIX + ".migrate-from-config-map", Boolean.class)
			.isBound();
	}

	ObjectName lease(Config config) {
		if (this.leaseName == null) {
			throw new InvalidElectionPropertyException("lease-name", null, "and neither is spring.application.name",
					"Set either one, to a name that no other application in the namespace has.");
		}
		return new ObjectName((this.leaseNamespace != null) ? this.leaseNamespace : podNamespace(config),
				this.leaseName);
	}

	Optional<ObjectName> pod(Config config) {
		return Optional.ofNullable(this.podName).map((name) -> new ObjectName(podNamespace(config), name));
	}

	ObjectName requiredPod(Config config) {
		return pod(config).orElseThrow(() -> new InvalidElectionPropertyException("pod.name", null,
				"and neither is POD_NAME or HOSTNAME, but another setting needs the pod's name",
				"Set POD_NAME from the field metadata.name."));
	}

	private String podNamespace(Config config) {
		try {
			return isInKubernetes() && Files.exists(POD_NAMESPACE_FILE) ? Files.readString(POD_NAMESPACE_FILE).strip()
					: text(config.getNamespace()).orElse("default");
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	ElectionSettings settings(@Nullable ObjectName lease) {
		if (lease == null) {
			return new ElectionSettings(this.identity, "(election off)", SoloLeaseStore.timings(this.timings), true,
					false);
		}
		return new ElectionSettings(this.identity, lease.toString(), this.timings,
				this.properties.onLost() == LeaderElectionProperties.OnLost.REJOIN,
				this.properties.migrateFromConfigMap());
	}

	String role() {
		return text(this.properties.role()).or(() -> springCloudSetting("leader.role")).orElse("leader");
	}

	@Nullable String podLabel() {
		return this.podLabel;
	}

	LeaderElectionProperties properties() {
		return this.properties;
	}

	private Optional<String> springCloudSetting(String name) {
		return this.springCloudPresent ? setting("spring.cloud.kubernetes." + name) : Optional.empty();
	}

	private Optional<String> setting(String name) {
		return text(this.environment.getProperty(name));
	}

	// A placeholder with an empty default leaves a blank, which means "not set".
	private static Optional<String> text(@Nullable String value) {
		return Optional.ofNullable(value).map(String::strip).filter((stripped) -> !stripped.isEmpty());
	}

}
