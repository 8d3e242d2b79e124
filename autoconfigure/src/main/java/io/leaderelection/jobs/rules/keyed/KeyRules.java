package io.leaderelection.jobs.rules.keyed;

import java.time.Duration;

import io.leaderelection.jobs.rules.Retries;
import org.jspecify.annotations.Nullable;

/**
 * When a key is due, and what follows if a run is late, slow or fails. Keys with equal
 * schedules share one.
 */
public record KeyRules(DueTimes times, Retries retries, @Nullable Duration timeout, @Nullable Duration catchUpWithin) {

	/** Due once in each period, at a point of it that the key's position fixes. */
	public static DueTimes every(long period) {
		return (position, time) -> {
			double part = Math.scalb((double) (position % (1L << KeyRange.LOW_BITS)), -KeyRange.LOW_BITS);
			return time + period - Math.floorMod(time - (long) (part * period), period);
		};
	}

	/** A fixed set of times for each key. */
	@FunctionalInterface
	public interface DueTimes {

		/** The first that is later than the given one. */
		long after(long position, long time);

	}

}
