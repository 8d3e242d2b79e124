package io.leaderelection;

import java.time.Duration;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;

import org.jspecify.annotations.Nullable;

/**
 * When one key of a {@link KeyedJob} is due. It is an immutable value, and cheap to make.
 * A duration counts in whole milliseconds, and can be 100 years at most.
 */
public final class Schedule {

	private static final Duration LONGEST = Duration.ofDays(36_525);

	private static final Duration USUAL_RETRY_DELAY = Duration.ofSeconds(10);

	private final @Nullable String expression;

	private final @Nullable ZoneId zone;

	private final @Nullable Duration period;

	private final int retries;

	private final Duration retryDelay;

	private final @Nullable Duration timeout;

	private final @Nullable Duration catchUpWithin;

	private final boolean each;

	private Schedule(@Nullable String expression, @Nullable ZoneId zone, @Nullable Duration period, int retries,
			Duration retryDelay, @Nullable Duration timeout, @Nullable Duration catchUpWithin, boolean each) {
		this.expression = expression;
		this.zone = zone;
		this.period = period;
		this.retries = retries;
		this.retryDelay = retryDelay;
		this.timeout = timeout;
		this.catchUpWithin = catchUpWithin;
		this.each = each;
	}

	/**
	 * Due as for {@link LeaderScheduled#cron}, and never for {@code "-"}. The expression
	 * is read by the key's owner, so that a bad one stops only its own key.
	 */
	public static Schedule cron(String expression, ZoneId zone) {
		return new Schedule(Objects.requireNonNull(expression, "expression"), Objects.requireNonNull(zone, "zone"),
				null, 0, USUAL_RETRY_DELAY, null, null, false);
	}

	/**
	 * Due once in each period, at a point that the key fixes, so that keys are spread
	 * out.
	 */
	public static Schedule every(Duration period) {
		return new Schedule(null, null, checked("period", period), 0, USUAL_RETRY_DELAY, null, null, false);
	}

	/**
	 * Gives a failed run so many more attempts.
	 * @param firstDelay the wait for the first, which then doubles up to an hour
	 */
	public Schedule retries(int count, Duration firstDelay) {
		if (count < 0) {
			throw new IllegalArgumentException("The count of retries must not be negative, but is " + count);
		}
		return new Schedule(this.expression, this.zone, this.period, count, checked("first delay", firstDelay),
				this.timeout, this.catchUpWithin, this.each);
	}

	/** Interrupts an attempt that takes longer, and counts it as failed. */
	public Schedule timeout(Duration limit) {
		return new Schedule(this.expression, this.zone, this.period, this.retries, this.retryDelay,
				checked("timeout", limit), this.catchUpWithin, this.each);
	}

	/**
	 * Skips a run that cannot start so soon after its time, or within four seconds if
	 * that is more.
	 */
	public Schedule catchUpWithin(Duration limit) {
		return new Schedule(this.expression, this.zone, this.period, this.retries, this.retryDelay, this.timeout,
				checked("catchUpWithin", limit), this.each);
	}

	/**
	 * Gives each missed time a run of its own, oldest first, even if it passed in a
	 * pause. Of a longer backlog, the latest 1,000 times run. Without this, missed times
	 * become one run.
	 */
	public Schedule catchUpEach() {
		return new Schedule(this.expression, this.zone, this.period, this.retries, this.retryDelay, this.timeout,
				this.catchUpWithin, true);
	}

	private static Duration checked(String name, Duration duration) {
		if (Objects.requireNonNull(duration, name).isNegative() || duration.compareTo(LONGEST) > 0
				|| duration.toMillis() == 0) {
			throw new IllegalArgumentException("The " + name + " must be from 1 ms to 100 years, but is " + duration);
		}
		return duration;
	}

	/** Present, with {@link #zone}, unless there is a {@link #period}. */
	public Optional<String> expression() {
		return Optional.ofNullable(this.expression);
	}

	public Optional<ZoneId> zone() {
		return Optional.ofNullable(this.zone);
	}

	public Optional<Duration> period() {
		return Optional.ofNullable(this.period);
	}

	public int retries() {
		return this.retries;
	}

	public Duration retryDelay() {
		return this.retryDelay;
	}

	public Optional<Duration> timeout() {
		return Optional.ofNullable(this.timeout);
	}

	public Optional<Duration> catchUpWithin() {
		return Optional.ofNullable(this.catchUpWithin);
	}

	public boolean catchesUpEach() {
		return this.each;
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof Schedule that && Objects.equals(this.expression, that.expression)
				&& Objects.equals(this.zone, that.zone) && Objects.equals(this.period, that.period)
				&& this.retries == that.retries && this.retryDelay.equals(that.retryDelay)
				&& Objects.equals(this.timeout, that.timeout) && Objects.equals(this.catchUpWithin, that.catchUpWithin)
				&& this.each == that.each;
	}

	@Override
	public int hashCode() {
		return Objects.hash(this.expression, this.zone, this.period, this.retries, this.retryDelay, this.timeout,
				this.catchUpWithin);
	}

	@Override
	public String toString() {
		return ((this.period != null) ? "every " + this.period : "'" + this.expression + "' in " + this.zone)
				+ ((this.retries > 0) ? ", " + this.retries + " retries from " + this.retryDelay : "")
				+ ((this.timeout != null) ? ", timeout " + this.timeout : "")
				+ ((this.catchUpWithin != null) ? ", catch up within " + this.catchUpWithin : "")
				+ (this.each ? ", catch up each" : "");
	}

}
