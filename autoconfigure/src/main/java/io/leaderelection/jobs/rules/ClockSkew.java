package io.leaderelection.jobs.rules;

import java.time.Duration;

/**
 * How far another replica's clock may be ahead.
 */
public final class ClockSkew {

	/** Clocks that differ by less than this are left alone. */
	public static final Duration USUAL = Duration.ofMinutes(1);

	/** Progress from further in the future was made by a clock that is wrong. */
	public static final Duration MOST = Duration.ofHours(1);

	private ClockSkew() {
	}

}
