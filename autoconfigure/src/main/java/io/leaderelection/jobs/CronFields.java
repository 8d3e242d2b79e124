package io.leaderelection.jobs;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.StringUtils;

/**
 * The local times that a cron expression names.
 * <p>
 * Spring checks the expression and reads its plain values, but its search is not used.
 * From 31 January that finds {@code L-28} in the past, and whether it finds {@code 1W}
 * depends on the day from which it looks. Here each day either matches or does not.
 */
final class CronFields {

	private static final Map<String, String> MACROS = Map.of("@yearly", "0 0 0 1 1 *", "@annually", "0 0 0 1 1 *",
			"@monthly", "0 0 0 1 * *", "@weekly", "0 0 0 * * 0", "@daily", "0 0 0 * * *", "@midnight", "0 0 0 * * *",
			"@hourly", "0 0 * * * *");

	/** A Monday that begins a month of 31 days, so every field is at its first value. */
	private static final LocalDateTime ORIGIN = LocalDateTime.of(2001, 1, 1, 0, 0);

	/** Dates and their weekdays repeat after so many years. */
	private static final int CYCLE = 400;

	private final Map<String, Long> known;

	// A bit for each value.
	private final long seconds;

	private final long minutes;

	private final long hours;

	private final long months;

	private final Predicate<LocalDate> days;

	/**
	 * Reads an expression.
	 * @param known Spring's answers so far, which expressions that are read together
	 * share
	 * @throws IllegalArgumentException if it is not one
	 */
	CronFields(String expression, Map<String, Long> known) {
		this.known = known;
		CronExpression.parse(expression);
		String[] fields = StringUtils
			.tokenizeToStringArray(MACROS.getOrDefault(expression.strip().toLowerCase(Locale.ROOT), expression), " ");
		if (fields.length != 6) {
			throw new IllegalArgumentException("It must have six fields");
		}
		this.seconds = values("%s * * * * *", fields[0], ChronoField.SECOND_OF_MINUTE);
		this.minutes = values("0 %s * * * *", fields[1], ChronoField.MINUTE_OF_HOUR);
		this.hours = values("0 0 %s * * *", fields[2], ChronoField.HOUR_OF_DAY);
		this.months = values("0 0 0 1 %s *", fields[4], ChronoField.MONTH_OF_YEAR);
		this.days = anyOf(fields[3], this::dayOfMonth).and(anyOf(fields[5].toUpperCase(Locale.ROOT), this::dayOfWeek));
	}

	/**
	 * Reads a field that Spring has checked. Asking it is slow, so the commonest forms go
	 * without.
	 * @param template an expression that limits nothing else
	 */
	private long values(String template, String text, ChronoField field) {
		if (text.equals("*") || text.equals("?")) {
			return -1L >>> (Long.SIZE - 1 - field.range().getMaximum());
		}
		long values = 0;
		for (String item : StringUtils.tokenizeToStringArray(text, ",")) {
			// Sunday is 0 as well as 7.
			boolean number = field != ChronoField.DAY_OF_WEEK && item.length() <= 2
					&& Character.isDigit(item.charAt(0));
			values |= number ? 1L << Integer.parseInt(item) : this.known.computeIfAbsent(field + " " + item,
					(first) -> matches(template.replace("%s", item), field));
		}
		return values;
	}

	private static long matches(String expression, ChronoField field) {
		CronExpression alone = CronExpression.parse(expression);
		LocalDateTime end = ORIGIN.plus(1, field.getRangeUnit());
		long values = 0;
		for (LocalDateTime time = alone.next(ORIGIN.minusNanos(1)); time != null
				&& time.isBefore(end); time = alone.next(time)) {
			values |= 1L << time.get(field);
		}
		return values;
	}

	private static boolean has(long values, int value) {
		return (values & (1L << value)) != 0;
	}

	/** The lowest value from this one on, or 64. */
	private static int next(long values, int from) {
		return Long.numberOfTrailingZeros(values & (-1L << from));
	}

	private Predicate<LocalDate> plain(String template, String text, ChronoField field) {
		long values = values(template, text, field);
		return (day) -> has(values, day.get(field));
	}

	private static Predicate<LocalDate> anyOf(String list, Function<String, Predicate<LocalDate>> reader) {
		return list.contains(",") ? Stream.of(list.split(",")).map(reader).reduce(Predicate::or).orElseThrow()
				: reader.apply(list);
	}

	private Predicate<LocalDate> dayOfMonth(String text) {
		if (text.equals("LW")) {
			return (day) -> isWeekdayNearest(day.lengthOfMonth(), day);
		}
		if (text.startsWith("L")) {
			int offset = text.equals("L") ? 0 : Integer.parseInt(text.substring(1));
			return (day) -> day.getDayOfMonth() == day.lengthOfMonth() + offset;
		}
		if (text.endsWith("W")) {
			int target = Integer.parseInt(text.substring(0, text.length() - 1));
			return (day) -> target <= day.lengthOfMonth() && isWeekdayNearest(target, day);
		}
		return plain("0 0 0 %s * *", text, ChronoField.DAY_OF_MONTH);
	}

	/** The nearest weekday is never in another month. */
	private static boolean isWeekdayNearest(int target, LocalDate day) {
		DayOfWeek weekday = day.withDayOfMonth(target).getDayOfWeek();
		return day.getDayOfMonth() == target + switch (weekday) {
			case SATURDAY -> (target == 1) ? 2 : -1;
			case SUNDAY -> (target == day.lengthOfMonth()) ? -2 : 1;
			default -> 0;
		};
	}

	private Predicate<LocalDate> dayOfWeek(String text) {
		if (text.endsWith("L")) {
			return dayOfWeek(text.substring(0, text.length() - 1))
				.and((day) -> day.getDayOfMonth() + 7 > day.lengthOfMonth());
		}
		int hash = text.indexOf('#');
		if (hash >= 0) {
			int ordinal = Integer.parseInt(text.substring(hash + 1));
			return dayOfWeek(text.substring(0, hash))
				.and((day) -> day.get(ChronoField.ALIGNED_WEEK_OF_MONTH) == ordinal);
		}
		return plain("0 0 0 * * %s", text, ChronoField.DAY_OF_WEEK);
	}

	boolean isForEveryHour() {
		return Long.bitCount(this.hours) == 24;
	}

	boolean isEverDue() {
		return firstFrom(ORIGIN) != null;
	}

	/**
	 * The first match that is not before a whole second.
	 * @return {@code null} only if nothing ever matches
	 */
	@Nullable LocalDateTime firstFrom(LocalDateTime from) {
		LocalTime earliest = from.toLocalTime();
		LocalDate day = from.toLocalDate();
		while (day.getYear() <= from.getYear() + CYCLE) {
			boolean inMonth = has(this.months, day.getMonthValue());
			LocalTime time = (inMonth && this.days.test(day)) ? firstFrom(earliest) : null;
			if (time != null) {
				return day.atTime(time);
			}
			earliest = LocalTime.MIDNIGHT;
			day = inMonth ? day.plusDays(1) : day.withDayOfMonth(1).plusMonths(1);
		}
		return null;
	}

	private @Nullable LocalTime firstFrom(LocalTime from) {
		for (int hour = next(this.hours, from.getHour()); hour < 24; hour = next(this.hours, hour + 1)) {
			boolean sameHour = hour == from.getHour();
			for (int minute = next(this.minutes, sameHour ? from.getMinute() : 0); minute < 60; minute = next(
					this.minutes, minute + 1)) {
				int second = next(this.seconds, (sameHour && minute == from.getMinute()) ? from.getSecond() : 0);
				if (second < 60) {
					return LocalTime.of(hour, minute, second);
				}
			}
		}
		return null;
	}

}
