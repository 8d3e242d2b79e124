package io.leaderelection.forwarding;

import java.net.URI;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

import io.leaderelection.election.support.LogText;
import io.leaderelection.forwarding.http.Headers;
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
	Passage start(Headers headers, @Nullable Observation parent) {
		SenderContext<Headers> context = new SenderContext<>((carrier, name, value) -> headers.set(name, value),
				Kind.CLIENT);
		context.setCarrier(headers);
		return new Passage(Observation.createNotStarted("leader.election.forwarding", () -> context, this.observations)
			.parentObservation(parent)
			.lowCardinalityKeyValue("lease", this.lease.get())
			.start());
	}

	static Throwable causeOf(Throwable failure) {
		return NestedExceptionUtils.getMostSpecificCause(failure);
	}

	private void warn(String message, URI replica, String detail) {
		long now = System.nanoTime();
		long last = this.warnedAt.get();
		if (now - last >= QUIET_NANOS && this.warnedAt.compareAndSet(last, now)) {
			logger.warn("{} {}: {}. Further failures are only counted for 30 s", message, replica, LogText.of(detail));
		}
	}

	enum Outcome {

		FORWARDED, NO_OWNER, OVERLOADED, UNSUITABLE, OTHER_KEY, BROKEN, CLIENT_LEFT, STOPPING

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

		void unreachable(URI replica, Throwable failure) {
			warn("A request is held, because it could not be sent to", replica, causeOf(failure).toString());
		}

		void broke(URI replica, Throwable failure) {
			warn("A request got 502, because forwarding it failed at", replica, causeOf(failure).toString());
			this.observation.error(causeOf(failure));
		}

		void disagreed(URI replica) {
			warn("A request got 503, because another key was worked out for it at", replica,
					"a @LeaderOnly key must depend on the request alone");
		}

		void end(Outcome outcome) {
			this.observation
				.lowCardinalityKeyValue("outcome", outcome.name().toLowerCase(Locale.ROOT).replace('_', '-'))
				.lowCardinalityKeyValue("held", Boolean.toString(this.held))
				.stop();
		}

	}

}
