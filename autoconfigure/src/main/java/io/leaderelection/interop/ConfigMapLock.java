package io.leaderelection.interop;

import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cloud.kubernetes.commons.leader.LeaderProperties;
import org.springframework.cloud.kubernetes.fabric8.leader.Fabric8LeadershipController;
import org.springframework.integration.leader.AbstractCandidate;
import org.springframework.integration.leader.Candidate;
import org.springframework.integration.leader.Context;
import org.springframework.integration.leader.event.DefaultLeaderEventPublisher;

import io.leaderelection.election.ElectionSettings;
import io.leaderelection.election.ElectionStatus;
import io.leaderelection.election.Input;
import io.leaderelection.election.Timings;
import io.leaderelection.runtime.ElectionObserver;
import io.leaderelection.runtime.LogText;
import io.leaderelection.runtime.Threads;

/**
 * Holds Spring Cloud Kubernetes' ConfigMap lock during a migration, and permits this
 * replica to lead only while it does.
 */
public final class ConfigMapLock implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(ConfigMapLock.class);

	/** Old replicas take the lock as soon as its holder is unready, so look often. */
	private static final long HOLDER_CHECK_PERIOD = Timings.SECOND / 4;

	private final Config config;

	private final LeaderProperties properties;

	private final Candidate candidate;

	private final Timings timings;

	private final LongSupplier clock;

	private final ScheduledExecutorService executor = Threads.serial("config-map", (ex) -> inbox().fail(ex));

	private volatile @Nullable Inbox inbox;

	private volatile ElectionStatus status = ElectionStatus.NOT_STARTED;

	private @Nullable Session session;

	public ConfigMapLock(Config config, LeaderProperties properties, String podName, Timings timings,
			LongSupplier clock) {
		this.config = config;
		this.properties = properties;
		this.candidate = new SilentCandidate(podName, properties.getRole());
		this.timings = timings;
		this.clock = clock;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.inbox = inbox;
		this.executor.execute(() -> {
			this.session = new Session();
			this.session.check();
		});
	}

	private Inbox inbox() {
		return Objects.requireNonNull(this.inbox);
	}

	@Override
	public void changed(ElectionStatus status) {
		this.status = status;
	}

	@Override
	public void stopped() {
		this.executor.execute(() -> Objects.requireNonNull(this.session).close());
		Threads.flush(this.executor, Duration.ofSeconds(2));
	}

	private final class Session {

		// The application's own client is closed before the election stops.
		private final KubernetesClient client;

		private final Controller controller;

		private OptionalLong heldSince = OptionalLong.empty();

		private boolean mayHold = true;

		private boolean failing;

		private @Nullable Future<?> nextCheck;

		Session() {
			RequestConfig singleAttempts = new RequestConfigBuilder(ConfigMapLock.this.config.getRequestConfig())
				.withRequestRetryBackoffLimit(0)
				.withRequestTimeout((int) TimeUnit.NANOSECONDS.toMillis(ConfigMapLock.this.timings.requestTimeout()))
				.build();
			this.client = new KubernetesClientBuilder().withConfig(ConfigMapLock.this.config)
				.withHttpClientBuilderConsumer(HttpClient.Builder::preferHttp11)
				.build()
				.newClient(singleAttempts)
				.adapt(KubernetesClient.class);
			this.controller = new Controller(ConfigMapLock.this.candidate, ConfigMapLock.this.properties, this.client);
		}

		void check() {
			long retryPeriod = ConfigMapLock.this.timings.retryPeriod();
			attempt(ConfigMapLock.this.status.candidate() ? this::hold : this::letGo);
			long pause = (this.heldSince.isPresent() && !this.failing) ? Math.min(HOLDER_CHECK_PERIOD, retryPeriod)
					: retryPeriod;
			this.nextCheck = ConfigMapLock.this.executor.schedule(this::check, pause, TimeUnit.NANOSECONDS);
		}

		private void hold() {
			long askedAt = ConfigMapLock.this.clock.getAsLong();
			this.mayHold = true;
			this.heldSince = this.controller.tryToHold()
					? OptionalLong.of(this.heldSince.orElseGet(ConfigMapLock.this.clock)) : OptionalLong.empty();
			// The old elector frees the lock first and stops its work after, so give it
			// time.
			boolean settled = this.heldSince.isPresent()
					&& askedAt - ConfigMapLock.this.timings.retryPeriod() >= this.heldSince.getAsLong();
			inbox().tell(settled ? new Input.Permitted(askedAt + ConfigMapLock.this.timings.renewDeadline())
					: new Input.PermitWithdrawn());
		}

		private void letGo() {
			this.heldSince = OptionalLong.empty();
			inbox().tell(new Input.PermitWithdrawn());
			if (this.mayHold) {
				this.controller.revoke();
				this.mayHold = false;
			}
		}

		private void attempt(Runnable step) {
			try {
				step.run();
				this.failing = false;
			}
			catch (RuntimeException ex) {
				if (!this.failing) {
					logger.warn("Cannot check the ConfigMap lock, without which this replica does not lead: {}",
							LogText.of(ex.toString()));
				}
				this.failing = true;
			}
		}

		void close() {
			if (this.nextCheck != null) {
				this.nextCheck.cancel(false);
			}
			attempt(this::letGo);
			this.client.close();
		}

	}

	private static final class Controller extends Fabric8LeadershipController {

		Controller(Candidate candidate, LeaderProperties properties, KubernetesClient client) {
			super(candidate, properties, new DefaultLeaderEventPublisher(), client);
		}

		boolean tryToHold() {
			// An update that fails to acquire leaves the last answer standing.
			this.localLeader = null;
			update();
			return getLocalLeader().filter((leader) -> leader.isCandidate(this.candidate)).isPresent();
		}

		@Override
		protected void restartLeaderReadinessWatcher() {
			// Its updates would come from another thread, even while stepping down.
		}

	}

	private static final class SilentCandidate extends AbstractCandidate {

		SilentCandidate(String id, @Nullable String role) {
			super(id, role);
		}

		@Override
		public void onGranted(Context context) {
		}

		@Override
		public void onRevoked(Context context) {
		}

	}

}
