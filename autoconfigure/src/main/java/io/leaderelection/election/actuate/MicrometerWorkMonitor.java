package io.leaderelection.election.actuate;

import java.util.function.Supplier;

import io.leaderelection.election.scope.WorkMonitor;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import org.jspecify.annotations.Nullable;

/**
 * Makes each run of leader work an observation, and counts incidents.
 */
public final class MicrometerWorkMonitor implements WorkMonitor {

	private final Supplier<String> lease;

	private final ObservationRegistry observations;

	private final @Nullable MeterRegistry meters;

	public MicrometerWorkMonitor(Supplier<String> lease, ObservationRegistry observations,
			@Nullable MeterRegistry meters) {
		this.lease = lease;
		this.observations = observations;
		this.meters = meters;
	}

	@Override
	public Run start(Kind kind, String name) {
		if (this.observations.isNoop()) {
			return Run.NONE;
		}
		return new ObservedRun(Observation.createNotStarted("leader.election.work", this.observations)
			.contextualName(name)
			.lowCardinalityKeyValue("lease", this.lease.get())
			.lowCardinalityKeyValue("kind", tag(kind))
			.lowCardinalityKeyValue("name", name)
			.start());
	}

	@Override
	public void count(Incident incident, Kind kind, String name) {
		if (this.meters != null) {
			counter(this.meters, Tags.of("lease", this.lease.get()), incident, kind, name).increment();
		}
		if (incident == Incident.SKIP) {
			SkippedSchedules.mark(this.observations.getCurrentObservation(), name);
		}
	}

	public static Counter counter(MeterRegistry meters, Tags lease, Incident incident, Kind kind, String name) {
		return counter(incident).tags(lease).tags("kind", tag(kind), "name", name).register(meters);
	}

	private static Counter.Builder counter(Incident incident) {
		return switch (incident) {
			case SKIP -> Counter.builder("leader.election.work.skips").description("Runs that were left out");
			case RESTART -> Counter.builder("leader.election.work.restarts").description("Restarts after a failure");
			case CATCH_UP -> Counter.builder("leader.election.work.catchups").description("Missed runs made up");
			case FAILURE -> Counter.builder("leader.election.work.failures").description("Scheduled runs that threw");
		};
	}

	private static String tag(Kind kind) {
		return switch (kind) {
			case CALL -> "call";
			case TASK -> "task";
			case SCHEDULED -> "scheduled";
			case QUEUE -> "queue";
		};
	}

	private static final class ObservedRun implements Run {

		private final Observation observation;

		private Observation.Scope scope;

		ObservedRun(Observation observation) {
			this.observation = observation;
			this.scope = observation.openScope();
		}

		@Override
		public void failed(Throwable failure) {
			this.observation.error(failure);
		}

		@Override
		public void leaveThread() {
			this.scope.close();
			this.scope = Observation.Scope.NOOP;
		}

		@Override
		public void close() {
			this.scope.close();
			this.observation.stop();
		}

	}

}
