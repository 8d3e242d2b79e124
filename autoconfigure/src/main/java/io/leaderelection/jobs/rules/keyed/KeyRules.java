package io.leaderelection.jobs.rules.keyed;

import java.time.Duration;

import io.leaderelection.jobs.rules.Retries;
import org.jspecify.annotations.Nullable;

/**
 * When a key is due, and what follows if a run is late, slow or fails. Keys with equal
 * schedules share one.
 *
 * @param each whether missed times each get a run
 */
public record KeyRules(DueTimes times, Retries retries, @Nullable Duration timeout, @Nullable Duration catchUpWithin,
		boolean each) {

	/** Due once in each period, at a point of it that the key's position fixes. */
	public static DueTimes every(long period) {
		return new Every(period);
	}

	private record Every(long period) implements DueTimes {

		@Override
		public long after(long position, long time) {
			double part = Math.scalb((double) (position % (1L << KeyRange.LOW_BITS)), -KeyRange.LOW_BITS);
			return time + this.period - Math.floorMod(time - (long) (part * this.period), this.period);
		}

	}

	/** A fixed set of times for each key. Equal ones give the same, on any thread. */
	@FunctionalInterface
	public interface DueTimes {

		/** The first that is later than the given one. */
		long after(long position, long time);

	}

}
