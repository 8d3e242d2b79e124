package io.leaderelection.interop;

import java.time.Duration;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.ApiException;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.cloud.kubernetes.commons.leader.LeaderProperties;

/**
 * Holds Spring Cloud Kubernetes' ConfigMap lock during a migration, and permits this
 * replica to lead only while it does.
 */
final class ConfigMapLock implements ElectionObserver {

	private static final Logger logger = LoggerFactory.getLogger(ConfigMapLock.class);

	/** Old replicas take the lock as soon as its holder is unready, so look often. */
	private static final long HOLDER_CHECK_PERIOD = Timings.SECOND / 4;

	private final ApiClient api;

	private final ConfigMapEntry entry;

	private final Timings timings;

	private final LongSupplier clock;

	private final ScheduledExecutorService executor = Threads.serial("config-map", (ex) -> inbox().fail(ex));

	private volatile @Nullable Inbox inbox;

	private volatile ElectionStatus status = ElectionStatus.NOT_STARTED;

	private OptionalLong heldSince = OptionalLong.empty();

	private boolean mayHold = true;

	private boolean failing;

	private @Nullable Future<?> nextCheck;

	/** Takes over the client, and closes it when the election stops. */
	ConfigMapLock(ApiClient api, LeaderProperties properties, ObjectName pod, Timings timings, LongSupplier clock) {
		this.api = api;
		this.entry = new ConfigMapEntry(api, Duration.ofNanos(timings.requestTimeout()), properties, pod);
		this.timings = timings;
		this.clock = clock;
	}

	@Override
	public void started(ElectionSettings settings, Inbox inbox) {
		this.inbox = inbox;
		this.executor.execute(() -> {
			this.api.connect();
			check();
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
		this.executor.execute(this::close);
		Threads.flush(this.executor, Duration.ofSeconds(2));
	}

	private void check() {
		long retryPeriod = this.timings.retryPeriod();
		attempt(this.status.candidate());
		long pause = (this.heldSince.isPresent() && !this.failing) ? Math.min(HOLDER_CHECK_PERIOD, retryPeriod)
				: retryPeriod;
		this.nextCheck = this.executor.schedule(this::check, pause, TimeUnit.NANOSECONDS);
	}

	private void attempt(boolean wanted) {
		try {
			if (wanted) {
				hold();
			}
			else {
				letGo();
			}
			this.failing = false;
		}
		catch (ApiException ex) {
			if (!this.failing) {
				logger.warn("Cannot check the ConfigMap lock, without which this replica does not lead: {}",
						ex.getMessage());
			}
			this.failing = true;
		}
	}

	private void hold() throws ApiException {
		long askedAt = this.clock.getAsLong();
		this.mayHold = true;
		ConfigMapEntry.Reading reading = this.entry.read();
		if (!reading.isOurs()) {
			// First, since the write that follows may fail or hang.
			withdraw();
			if (!this.entry.claim(reading)) {
				return;
			}
		}
		this.heldSince = OptionalLong.of(this.heldSince.orElseGet(this.clock));
		// The old elector frees the lock before it stops its work, so give it time.
		if (askedAt - this.timings.retryPeriod() >= this.heldSince.getAsLong()) {
			inbox().tell(new Input.Permitted(askedAt + this.timings.renewDeadline()));
		}
	}

	private void letGo() throws ApiException {
		withdraw();
		if (this.mayHold) {
			this.entry.release();
			this.mayHold = false;
		}
	}

	private void withdraw() {
		this.heldSince = OptionalLong.empty();
		inbox().tell(new Input.PermitWithdrawn());
	}

	private void close() {
		if (this.nextCheck != null) {
			this.nextCheck.cancel(false);
		}
		attempt(false);
		this.api.close();
	}

}
