package io.leaderelection.election.actuate;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationFilter;
import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.support.ScheduledTaskObservationContext;
import org.springframework.util.ClassUtils;

/**
 * Corrects Spring's observation of a scheduled run that a follower skipped, which would
 * otherwise be a success. Only a filter comes after the convention that says so.
 */
public final class SkippedSchedules implements ObservationFilter {

	private static final KeyValue SKIPPED = KeyValue.of("outcome", "SKIPPED");

	// A scheduled method that merely calls a guarded one has run.
	static void mark(@Nullable Observation current, String skipped) {
		if (current != null && current.getContext() instanceof ScheduledTaskObservationContext run
				&& skipped.equals(ClassUtils.getShortName(run.getTargetClass()) + "." + run.getMethod().getName())) {
			run.put(SkippedSchedules.class, SKIPPED);
		}
	}

	@Override
	public Observation.Context map(Observation.Context context) {
		return context.containsKey(SkippedSchedules.class) ? context.addLowCardinalityKeyValue(SKIPPED) : context;
	}

}
