package io.leaderelection.election.config;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

import io.fabric8.kubernetes.client.Config;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.ElectionSettings.Option;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/**
 * The properties, checked, with every default worked out. Whether the election is on is
 * decided here and not by a condition, so that it is still a run-time choice after AOT
 * processing.
 */
public final class ElectionPlan {

	public static final String SPRING_CLOUD_ELECTOR = "org.springframework.cloud.kubernetes.fabric8.leader.Fabric8LeadershipController";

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

	private final Map.@Nullable Entry<String, String> candidateLabel;

	private final String replicaName;

	private final @Nullable URI address;

	public ElectionPlan(LeaderElectionProperties properties, ApplicationContext context) {
		this.properties = properties;
		this.environment = context.getEnvironment();
		this.springCloudPresent = ClassUtils.isPresent(SPRING_CLOUD_ELECTOR, context.getClassLoader());
		this.enabled = Objects.requireNonNullElse(properties.enabled(), isInKubernetes());
		this.timings = TimingCheck.check(properties);
		this.leaseName = text(properties.leaseName()).map((name) -> KubernetesNames.objectName("lease-name", name))
			.or(() -> setting("spring.application.name").map(KubernetesNames::derive))
			.orElse(null);
		this.leaseNamespace = text(properties.namespace()).or(() -> springCloudSetting("leader.namespace"))
			.or(() -> springCloudSetting("client.namespace"))
			.map(KubernetesNames::namespace)
			.orElse(null);
		this.podName = text(properties.pod().name()).map((name) -> KubernetesNames.objectName("pod.name", name))
			.or(() -> setting("POD_NAME"))
			.or(() -> setting("HOSTNAME"))
			.orElse(null);
		this.podLabel = text(properties.pod().label()).map(KubernetesNames::labelKey).orElse(null);
		this.candidateLabel = text(properties.pod().candidateLabel())
			.map((label) -> KubernetesNames.candidateLabel(label, this.podLabel))
			.orElse(null);
		this.replicaName = text(properties.identity()).map(KubernetesNames::identity)
			.orElse(Objects.requireNonNullElse(this.podName, "replica"));
		this.address = text(properties.address()).map(OwnAddress::check).orElse(null);
		checkMigration();
	}

	/** The plan as the environment has it now. */
	public static ElectionPlan current(ApplicationContext context) {
		return new ElectionPlan(Binder.get(context.getEnvironment())
			.bindOrCreate(LeaderElectionProperties.PREFIX, Bindable.of(LeaderElectionProperties.class),
					new BlankSections(BindHandler.DEFAULT)),
				context);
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
	public boolean isInKubernetes() {
		return this.environment.containsProperty("KUBERNETES_SERVICE_HOST");
	}

	public boolean isEnabled() {
		return this.enabled;
	}

	/** Refuses settings that cannot work where this replica runs. */
	public void checkSurroundings() {
		PodShape.check(this.properties, this.timings, this.environment);
		if (!this.properties.candidate()) {
			return;
		}
		if (!this.enabled) {
			RivalsCheck.checkWhileOff(this.properties, this.environment);
			checkLabelWhileOff();
		}
		else if (this.springCloudPresent || RivalsCheck.usesLeaseElector(this.environment)) {
			RivalsCheck.checkSpringCloud(this.properties, this.environment);
		}
	}

	private void checkLabelWhileOff() {
		if (this.candidateLabel != null && isInKubernetes()) {
			throw new InvalidElectionPropertyException("pod.candidate-label", this.candidateLabel,
					"but the election is off, so this pod would lead whatever its labels",
					"Turn the election on. In a test, set the label to an empty value.");
		}
	}

	public ObjectName lease(Config config) {
		return new ObjectName((this.leaseNamespace != null) ? this.leaseNamespace : podNamespace(config),
				requiredLeaseName());
	}

	public @Nullable String leaseName() {
		return this.leaseName;
	}

	/** The address that was set, as opposed to the one that is worked out. */
	public @Nullable URI givenAddress() {
		return this.address;
	}

	private String requiredLeaseName() {
		if (this.leaseName == null) {
			throw new InvalidElectionPropertyException("lease-name", null, "and neither is spring.application.name",
					"Set either one, to a name that no other application in the namespace has.");
		}
		return this.leaseName;
	}

	/** Equal for contexts that mean the same Lease. */
	public Object leaseKey() {
		return Arrays.asList(this.enabled, this.leaseNamespace, this.leaseName);
	}

	public Optional<ObjectName> pod(Config config) {
		return Optional.ofNullable(this.podName).map((name) -> new ObjectName(podNamespace(config), name));
	}

	public ObjectName requiredPod(Config config) {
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

	/** Draws a new identity. */
	public ElectionSettings settings(String lease, String route) {
		Set<Option> options = candidacy();
		if (this.candidateLabel != null) {
			options.add(Option.NEEDS_LABEL);
		}
		return settings(lease, route, options);
	}

	/** For a test's cluster, whose replicas have no labels to wait for. */
	public ElectionSettings settingsWithoutPod(String lease, String route) {
		return settings(lease, route, candidacy());
	}

	private ElectionSettings settings(String lease, String route, Set<Option> options) {
		if (this.properties.migrateFromConfigMap()) {
			options.add(Option.NEEDS_PERMIT);
		}
		if (this.properties.fastFailover()) {
			options.add(Option.NAMES_CONTAINER);
		}
		AfterLoss afterLoss = switch (this.properties.onLost()) {
			case EXIT -> AfterLoss.EXIT;
			case FAIL_LIVENESS -> AfterLoss.RETIRE;
			case REJOIN -> AfterLoss.REJOIN;
			case RECOVER -> AfterLoss.RECOVER;
		};
		return withSecret(
				new ElectionSettings(newIdentity(), lease, route, this.timings, afterLoss, options, address()));
	}

	public ElectionSettings settingsWhileOff() {
		return withSecret(MemoryLeaseStore.settings(newIdentity(), this.timings, candidacy(), address()));
	}

	private ElectionSettings withSecret(ElectionSettings settings) {
		return this.properties.forwarding().enabled() ? settings.withSecret(UUID.randomUUID().toString()) : settings;
	}

	public ElectionSettings settingsBeforeStart() {
		return this.enabled ? settings(requiredLeaseName(), "") : settingsWhileOff();
	}

	private Set<Option> candidacy() {
		return this.properties.candidate() ? EnumSet.noneOf(Option.class) : EnumSet.of(Option.NEVER_STANDS);
	}

	private @Nullable URI address() {
		return (this.address != null) ? this.address
				: OwnAddress.ofServer(this.environment, isInKubernetes(), this.enabled).orElse(null);
	}

	private String newIdentity() {
		return this.replicaName + "_" + UUID.randomUUID();
	}

	public int shards() {
		return this.properties.shards();
	}

	/**
	 * Never empty, which is how a replica of 0.3.0 or earlier looks: an update from one
	 * is then seen even without the variable. A label has 63 characters at most.
	 */
	public String revision() {
		return setting("POD_REVISION").map("%.63s"::formatted).orElse("unknown");
	}

	public String role() {
		return text(this.properties.role()).or(() -> springCloudSetting("leader.role")).orElse("leader");
	}

	public @Nullable String podLabel() {
		return this.podLabel;
	}

	public Optional<Map.Entry<String, String>> candidateLabel() {
		return Optional.ofNullable(this.candidateLabel);
	}

	public LeaderElectionProperties properties() {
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
