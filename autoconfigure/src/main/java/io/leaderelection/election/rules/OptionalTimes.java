package io.leaderelection.election.rules;

import java.util.OptionalLong;

/**
 * Arithmetic on times that may never come.
 */
public final class OptionalTimes {

	private OptionalTimes() {
	}

	public static long earlier(long time, OptionalLong other) {
		return Math.min(time, other.orElse(time));
	}

	public static OptionalLong earlier(OptionalLong time, OptionalLong other) {
		return time.isPresent() ? OptionalLong.of(earlier(time.getAsLong(), other)) : other;
	}

	public static boolean hasCome(OptionalLong time, long now) {
		return time.isPresent() && now >= time.getAsLong();
	}

}
