package io.leaderelection.forwarding;

import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

import io.leaderelection.election.support.LogText;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.SenderContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.NestedExceptionUtils;

/**
 * Makes each refused request an observation, which gives the meters and carries its trace
 * to the next replica.
 */
final class ForwardingMonitor {

	private static final Logger logger = LoggerFactory.getLogger(ForwardingMonitor.class);

	private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(30);

	private final ObservationRegistry observations;

	private final Supplier<String> lease;

	private final AtomicLong warnedAt = new AtomicLong(System.nanoTime() - QUIET_NANOS);

	ForwardingMonitor(ObservationRegistry observations, Supplier<String> lease) {
		this.observations = observations;
		this.lease = lease;
	}

	@Nullable Observation current() {
		return this.observations.getCurrentObservation();
	}

	/** Lets tracing write to the headers that will be sent. */
	Passage start(Map<String, List<String>> headers, @Nullable Observation parent) {
		SenderContext<Map<String, List<String>>> context = new SenderContext<>(
				(carrier, name, value) -> headers.put(name, List.of(value)), Kind.CLIENT);
		context.setCarrier(headers);
		return new Passage(Observation.createNotStarted("leader.election.forwarding", () -> context, this.observations)
			.parentObservation(parent)
			.lowCardinalityKeyValue("lease", this.lease.get())
			.start());
	}

	enum Outcome {

		FORWARDED, NO_OWNER, OVERLOADED, UNSUITABLE, BROKEN

	}

	/** One request, from its refusal here until its answer begins. */
	final class Passage {

		private final Observation observation;

		private boolean held;

		private Passage(Observation observation) {
			this.observation = observation;
		}

		void held() {
			this.held = true;
		}

		void broke(URI replica, Throwable failure) {
			Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
			long now = System.nanoTime();
			long last = ForwardingMonitor.this.warnedAt.get();
			if (now - last >= QUIET_NANOS && ForwardingMonitor.this.warnedAt.compareAndSet(last, now)) {
				logger.warn(
						"A request got 502, because forwarding it to {} failed: {}. Further failures are only counted for 30 s",
						replica, LogText.of(cause.toString()));
			}
			this.observation.error(cause);
			end(Outcome.BROKEN);
		}

		void end(Outcome outcome) {
			this.observation
				.lowCardinalityKeyValue("outcome", outcome.name().toLowerCase(Locale.ROOT).replace('_', '-'))
				.lowCardinalityKeyValue("held", Boolean.toString(this.held))
				.stop();
		}

	}

}
