package io.leaderelection.election.config;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Refuses settings that the pod cannot serve, by what its manifest says of it in
 * variables. They are not under the properties' prefix, where an older image would refuse
 * them.
 */
final class PodShape {

	private static final String PREFIX = "ELECTIONPOD_";

	/** The chart's values for the properties that its objects are built on. */
	private static final Map<String, String> VALUES = Map.of("lease-name", "id", "pod.label", "leaderService.label");

	private PodShape() {
	}

	static void check(LeaderElectionProperties properties, Timings timings, Environment environment) {
		if (environment instanceof ConfigurableEnvironment sources) {
			list(environment, "FIXED").forEach((property) -> checkFixed(property, sources));
		}
		checkRenamed(properties, environment);
		checkGracePeriod(properties, timings, environment);
		if (!properties.followersReady()
				&& environment.getProperty(PREFIX + "NEEDSREADYFOLLOWERS", Boolean.class, false)) {
			throw new InvalidElectionPropertyException("followers-ready", false,
					"but the pod's update strategy or disruption budget needs ready followers, and would never let the leader go",
					remedy("followersReady", "the strategy and " + PREFIX + "NEEDSREADYFOLLOWERS"));
		}
		checkRole(properties, list(environment, "ROLELACKS"));
	}

	private static void checkFixed(String property, ConfigurableEnvironment environment) {
		String variable = "LEADERELECTION_" + property.replace("-", "").replace('.', '_').toUpperCase(Locale.ROOT);
		String fixed = environment.getProperty(variable, "");
		ManifestDefaults.ownValue(environment, property).filter((own) -> !isSame(own, fixed)).ifPresent((own) -> {
			throw new InvalidElectionPropertyException(property, own,
					"but the pod was deployed for '" + fixed + "' (" + variable + ")",
					"Remove the application's value, or set the one that counts as leaderElection."
							+ VALUES.getOrDefault(property, property)
							+ " in the chart. In a manifest of your own, make the two agree.");
		});
	}

	/** A flag has several spellings. */
	private static boolean isSame(String own, String fixed) {
		return own.equals(fixed)
				|| (fixed.equals("true") && List.of("true", "on", "yes", "1").contains(own.toLowerCase(Locale.ROOT)));
	}

	/** Kustomize renames a base's objects, but not its Lease, which is none of them. */
	private static void checkRenamed(LeaderElectionProperties properties, Environment environment) {
		String base = environment.getProperty(PREFIX + "BASENAME", "");
		String account = environment.getProperty(PREFIX + "ACCOUNT", base);
		if (!base.isEmpty() && base.equals(properties.leaseName()) && !base.equals(account)) {
			throw new InvalidElectionPropertyException("lease-name", base,
					"as in the Kustomize base, though the account is now '" + account
							+ "', so all applications on that base would have one leader between them",
					"Patch LEADERELECTION_LEASENAME and the Role's resourceNames, and roll out once with the strategy Recreate. If no other application in the namespace uses this Lease, set "
							+ PREFIX + "BASENAME to \"\" instead.");
		}
	}

	private static void checkGracePeriod(LeaderElectionProperties properties, Timings timings,
			Environment environment) {
		Long grace = environment.getProperty(PREFIX + "GRACESECONDS", Long.class);
		Duration needed = properties.drainTimeout()
			.plusNanos(timings.requestTimeout())
			.plusSeconds(environment.getProperty(PREFIX + "PRESTOPSECONDS", Long.class, 0L));
		if (grace != null && needed.compareTo(Duration.ofSeconds(grace)) > 0) {
			throw new InvalidElectionPropertyException("drain-timeout", TimingCheck.show(properties.drainTimeout()),
					"which takes " + TimingCheck.show(needed)
							+ " with the pre-stop wait and the release, but the pod's terminationGracePeriodSeconds is "
							+ grace,
					remedy("drainTimeout", "the grace period and " + PREFIX + "GRACESECONDS"));
		}
	}

	private static void checkRole(LeaderElectionProperties properties, List<String> lacks) {
		boolean labels = StringUtils.hasText(properties.pod().label());
		if (lacks.contains("shards") && properties.shards() > 0) {
			throw unpermitted("shards", properties.shards(), "use the shards' Leases", "shards");
		}
		if (lacks.contains("watch-pods") && properties.fastFailover()) {
			throw unpermitted("fast-failover", true, "watch pods", "fastFailover");
		}
		if (labels && (lacks.contains("watch-pods") || lacks.contains("patch-pods"))) {
			throw unpermitted("pod.label", properties.pod().label(), "watch and patch pods", "leaderService");
		}
		if (lacks.contains("watch-pods") && StringUtils.hasText(properties.pod().candidateLabel())) {
			throw unpermitted("pod.candidate-label", properties.pod().candidateLabel(), "watch pods",
					"pod.candidateLabel");
		}
		if (lacks.contains("patch-pods") && properties.pod().deletionCost() != null) {
			throw unpermitted("pod.deletion-cost", properties.pod().deletionCost(), "patch pods", "deletionCost");
		}
	}

	private static InvalidElectionPropertyException unpermitted(String property, @Nullable Object value, String action,
			String chartValue) {
		return new InvalidElectionPropertyException(property, value, "but the pod's Role does not let it " + action,
				remedy(chartValue, "the Role and " + PREFIX + "ROLELACKS"));
	}

	private static String remedy(String chartValue, String inManifest) {
		return "Set leaderElection." + chartValue
				+ " in the chart, which then shapes the pod for it. In a manifest of your own, change " + inManifest
				+ ".";
	}

	static List<String> list(Environment environment, String name) {
		return List.of(StringUtils.tokenizeToStringArray(environment.getProperty(PREFIX + name, ""), ","));
	}

}
