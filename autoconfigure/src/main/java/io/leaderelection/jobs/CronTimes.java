package io.leaderelection.jobs;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.HashMap;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * The due times of a cron expression in a zone. They are a fixed set, of which this gives
 * the first that is later than its argument.
 * <p>
 * A time of day that daylight saving skips is due when the clocks jump, and one that it
 * repeats is due once. An expression for every hour just follows the passing time.
 */
final class CronTimes implements UnaryOperator<Instant> {

	private final CronFields fields;

	private final ZoneId zone;

	CronTimes(String expression, ZoneId zone) {
		this(new CronFields(expression, new HashMap<>()), zone);
	}

	CronTimes(CronFields fields, ZoneId zone) {
		this.fields = fields;
		this.zone = zone;
	}

	boolean isEverDue() {
		return this.fields.isEverDue();
	}

	@Override
	public Instant apply(Instant time) {
		Instant second = time.truncatedTo(ChronoUnit.SECONDS);
		return this.fields.isForEveryHour() ? firstShownFrom(second.plusSeconds(1)) : firstReachedAfter(second);
	}

	private Instant firstShownFrom(Instant start) {
		Instant from = start;
		while (true) {
			ZoneOffset offset = this.zone.getRules().getOffset(from);
			Instant match = firstFrom(LocalDateTime.ofInstant(from, offset)).toInstant(offset);
			ZoneOffsetTransition change = this.zone.getRules().nextTransition(from);
			if (change == null || match.isBefore(change.getInstant())) {
				return match;
			}
			from = change.getInstant();
		}
	}

	private Instant firstReachedAfter(Instant time) {
		LocalDateTime match = LocalDateTime.ofInstant(time, this.zone);
		do {
			match = firstFrom(match.plusSeconds(1));
		}
		while (!firstReached(match).isAfter(time));
		return firstReached(match);
	}

	private Instant firstReached(LocalDateTime time) {
		ZoneOffsetTransition change = this.zone.getRules().getTransition(time);
		return (change != null && change.isGap()) ? change.getInstant() : time.atZone(this.zone).toInstant();
	}

	private LocalDateTime firstFrom(LocalDateTime from) {
		// With no field for the year, what is due once is due again.
		return Objects.requireNonNull(this.fields.firstFrom(from));
	}

}
