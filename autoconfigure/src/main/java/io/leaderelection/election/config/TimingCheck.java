package io.leaderelection.election.config;

import java.time.Duration;
import java.time.temporal.ChronoUnit;

import io.leaderelection.election.rules.Timings;

/**
 * Checks the configured durations, with client-go's constraints.
 */
public final class TimingCheck {

	private static final Duration SHORTEST = Duration.ofMillis(100);

	private static final Duration LONGEST = Duration.ofHours(1);

	private TimingCheck() {
	}

	static Timings check(LeaderElectionProperties properties) {
		Duration lease = inRange("lease-duration", properties.leaseDuration());
		Duration deadline = inRange("renew-deadline", properties.renewDeadline());
		Duration retry = inRange("retry-period", properties.retryPeriod());
		Duration drain = inRange("drain-timeout", properties.drainTimeout());
		if (!isWholeSeconds(lease)) {
			throw new InvalidElectionPropertyException("lease-duration", show(lease),
					"but a Lease stores whole seconds", "Use " + (lease.toSeconds() + 1) + "s, for example.");
		}
		if (deadline.compareTo(lease) >= 0) {
			throw new InvalidElectionPropertyException("renew-deadline", show(deadline),
					"which is not less than leader-election.lease-duration (" + show(lease)
							+ "), so two replicas could lead at once",
					"Lower renew-deadline or raise lease-duration. The defaults are 10s and 15s.");
		}
		if (retry.multipliedBy(6).compareTo(deadline.multipliedBy(5)) >= 0) {
			throw new InvalidElectionPropertyException("retry-period", show(retry),
					"but leader-election.renew-deadline (" + show(deadline) + ") must be more than 1.2 times as long",
					"Lower retry-period or raise renew-deadline. The defaults are 2s and 10s.");
		}
		return Timings.of(lease, deadline, retry, drain);
	}

	private static Duration inRange(String property, Duration value) {
		if (value.compareTo(SHORTEST) < 0 || value.compareTo(LONGEST) > 0) {
			throw new InvalidElectionPropertyException(property, show(value), "which is out of range",
					"Use a duration from 100ms to 1h. A bare number is seconds.");
		}
		return value;
	}

	private static boolean isWholeSeconds(Duration value) {
		return value.truncatedTo(ChronoUnit.SECONDS).equals(value);
	}

	public static String show(Duration value) {
		return isWholeSeconds(value) ? value.toSeconds() + "s" : value.toMillis() + "ms";
	}

}
