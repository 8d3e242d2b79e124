package io.leaderelection.jobs.rules.keyed;

import org.jspecify.annotations.Nullable;

/**
 * One of the application's keys.
 *
 * @param rules {@code null} if its schedule cannot be used
 */
public record Key(long position, String text, @Nullable KeyRules rules) {

	/** Whether both are due at the same times, or both lack a schedule. */
	boolean hasTimesOf(Key other) {
		return (this.rules == null || other.rules == null) ? this.rules == null && other.rules == null
				: this.rules.times().equals(other.rules.times());
	}

	boolean isDueAt(long time) {
		return this.rules != null && this.rules.times().after(this.position, time - 1) == time;
	}

}
