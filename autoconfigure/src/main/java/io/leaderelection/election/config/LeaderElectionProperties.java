package io.leaderelection.election.config;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Name;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code leader-election}.
 *
 * @param enabled Whether to hold an election. By default, only inside Kubernetes. When
 * off, this replica leads at once.
 * @param candidate Whether this replica may lead. If not, it only follows, with the
 * election on or off.
 * @param leaseName Name of the Lease. By default, derived from spring.application.name.
 * @param namespace Namespace of the Lease. By default, the pod's own, or else the
 * kubeconfig's.
 * @param identity Name of this replica, to which a suffix unique to the process is added.
 * By default, the pod's name.
 * @param address What other replicas get as this one's address while it leads. By
 * default, the pod's IP and the server's port.
 * @param leaseDuration How long followers wait after the last renewal they saw, in whole
 * seconds.
 * @param renewDeadline How long a leader goes on without a successful renewal.
 * @param retryPeriod Time between renewals.
 * @param drainTimeout How long leader work gets to stop.
 * @param followersReady Whether followers pass the readiness probe.
 * @param waitForApiServer Whether a replica stays unready until it has reached the API
 * server once.
 * @param onLost What a replica does after an involuntary loss.
 * @param fastFailover Whether to take over as soon as the kubelet reports the leader's
 * container dead.
 * @param shards How many shards keys are spread over, each led by one replica. 0 is off.
 * @param storeErrorMessages Whether a scheduled job's last error is stored in the Lease
 * with its message. If not, only its class is.
 * @param migrateFromConfigMap Whether a leader must also hold Spring Cloud Kubernetes'
 * ConfigMap lock.
 * @param role Role in Spring Integration's events. By default, Spring Cloud Kubernetes'
 * role, or else "leader".
 * @param pod Settings for this replica's pod.
 * @param forwarding Settings for passing requests to the leader or a key's owner.
 */
@ConfigurationProperties(LeaderElectionProperties.PREFIX)
public record LeaderElectionProperties(@Nullable Boolean enabled, Boolean candidate, @Nullable String leaseName,
		@Nullable String namespace, @Nullable String identity, @Nullable String address,
		@DurationUnit(ChronoUnit.SECONDS) Duration leaseDuration,
		@DurationUnit(ChronoUnit.SECONDS) Duration renewDeadline,
		@DurationUnit(ChronoUnit.SECONDS) Duration retryPeriod, @DurationUnit(ChronoUnit.SECONDS) Duration drainTimeout,
		Boolean followersReady, boolean waitForApiServer, OnLost onLost, boolean fastFailover, int shards,
		boolean storeErrorMessages, boolean migrateFromConfigMap, @Nullable String role, Pod pod,
		Forwarding forwarding) {

	public static final String PREFIX = "leader-election";

	// Not @DefaultValue, which slows startup: Java parses every parameter's annotations
	// again for each parameter. The additional metadata repeats these values for IDEs.
	public LeaderElectionProperties {
		candidate = Objects.requireNonNullElse(candidate, true);
		leaseDuration = Objects.requireNonNullElse(leaseDuration, Duration.ofSeconds(15));
		renewDeadline = Objects.requireNonNullElse(renewDeadline, Duration.ofSeconds(10));
		retryPeriod = Objects.requireNonNullElse(retryPeriod, Duration.ofSeconds(2));
		drainTimeout = Objects.requireNonNullElse(drainTimeout, Duration.ofSeconds(10));
		followersReady = Objects.requireNonNullElse(followersReady, true);
		onLost = Objects.requireNonNullElse(onLost, OnLost.EXIT);
		pod = Objects.requireNonNullElse(pod, new Pod(null, null, null, null));
		forwarding = Objects.requireNonNullElse(forwarding,
				new Forwarding(false, Forwarding.WAIT, DataSize.ofMegabytes(Forwarding.MAX_BODY_MB)));
	}

	/**
	 * What a replica does after an involuntary loss.
	 */
	public enum OnLost {

		/** Fail liveness, close the context and exit with a non-zero code. */
		EXIT,

		/** Fail liveness until the kubelet restarts the container. */
		FAIL_LIVENESS,

		/** Carry on as a follower. */
		REJOIN,

		/** Carry on as a follower, but halt in time if leader work will not stop. */
		RECOVER

	}

	/**
	 * Settings for this replica's pod.
	 *
	 * @param name Name of the pod. By default, the POD_NAME variable, or else HOSTNAME.
	 * @param label Label key to set to "true" on the leader's pod alone.
	 * @param deletionCost Deletion cost to set on the leader's pod, so that a scale-down
	 * removes followers first.
	 * @param candidateLabel Label, as in "role=active", without which the pod's replica
	 * only follows.
	 */
	public record Pod(@Nullable String name, @Nullable String label, @Nullable Integer deletionCost,
			@Nullable String candidateLabel) {
	}

	/**
	 * Settings for passing requests to the leader or a key's owner.
	 *
	 * @param enabled Whether a request for a guarded handler is passed to the replica
	 * that may serve it.
	 * @param waitTime How long a request is held while no replica can take it.
	 * @param maxBody Largest body that is kept, so that its request can be passed on.
	 */
	public record Forwarding(boolean enabled, @Name("wait") @DurationUnit(ChronoUnit.SECONDS) Duration waitTime,
			DataSize maxBody) {

		private static final Duration WAIT = Duration.ofSeconds(5);

		private static final int MAX_BODY_MB = 1;

		public Forwarding {
			waitTime = Objects.requireNonNullElse(waitTime, WAIT);
			maxBody = Objects.requireNonNullElse(maxBody, DataSize.ofMegabytes(MAX_BODY_MB));
		}

	}

}
