package io.leaderelection.jobs;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAdjusters;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.scheduling.support.CronExpression;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compares due times with those found by watching a clock. Each expression is made
 * together with its meaning, so the two share no parser. {@code -Dcron.seed} gives
 * others.
 */
class CronPropertyTests {

	private static final List<String> WEEKDAYS = List.of("MON", "tue", "WED", "THU", "Fri", "SAT", "SUN");

	private final Random random = new Random(Long.getLong("cron.seed", 1));

	private int compared;

	@Test
	void aroundTheTransitionsOfEveryZone() {
		// Samoa left out a whole day in 2011.
		for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
			ZoneId zone = ZoneId.of(id);
			for (int year : List.of(2011, 2027)) {
				ZoneOffsetTransition change = zone.getRules().nextTransition(startOf(YearMonth.of(year, 1)));
				while (change != null && change.getDateTimeBefore().getYear() == year) {
					compare(cron(change.getDateTimeBefore().getHour(), this.random.nextInt(4) == 0), zone,
							change.getInstant(), Duration.ofHours(26));
					change = zone.getRules().nextTransition(change.getInstant());
				}
			}
		}
		assertThat(this.compared).isGreaterThan(10_000);
	}

	@Test
	void aroundTheEndOfEveryMonth() {
		List<String> zones = List.copyOf(new TreeSet<>(ZoneId.getAvailableZoneIds()));
		for (YearMonth month = YearMonth.of(2027, 1); month.getYear() < 2034; month = month.plusMonths(1)) {
			for (int i = 0; i < 6; i++) {
				compare(cron(0, true), ZoneId.of(zones.get(this.random.nextInt(zones.size()))), startOf(month),
						Duration.ofDays(5));
			}
		}
		assertThat(this.compared).isGreaterThan(10_000);
	}

	@ParameterizedTest
	@ValueSource(strings = { "@yearly", "@ANNUALLY", "@monthly", "@weekly", "@daily", "@midnight", "@hourly",
			"*/7 3-50/9 1,13 */10 jan-JUL,11 ?", "0 0 9 * * SUN-TUE", "0 0 9 ? * 0/2", "0 0 9 L * *", "0 0 9 LW * *",
			"0 0 9 15W,L-3 * *", "0 0 9 ? * 0L,THUL,2#3" })
	void anOrdinaryExpressionMeansWhatItDoesToSpring(String expression) {
		CronTimes times = new CronTimes(expression, ZoneOffset.UTC);
		CronExpression spring = CronExpression.parse(expression);
		Instant time = startOf(YearMonth.of(2027, 1));
		for (int i = 0; i < 100; i++) {
			Instant expected = spring.next(time.atZone(ZoneOffset.UTC)).toInstant();
			time = times.apply(time);
			assertThat(time).isEqualTo(expected);
		}
	}

	private void compare(Cron cron, ZoneId zone, Instant centre, Duration reach) {
		CronTimes times = new CronTimes(cron.text(), zone);
		Instant from = centre.minus(reach);
		Instant until = centre.plus(reach);
		NavigableSet<Instant> due = watch(cron, zone.getRules(), from, until);
		if (!times.isEverDue()) {
			assertThat(due).as(cron.text()).isEmpty();
			return;
		}
		NavigableSet<Instant> questions = new TreeSet<>(List.of(from, centre, centre.minusMillis(1)));
		due.stream().filter((time) -> this.random.nextInt(due.size()) < 20).forEach(questions::add);
		for (int i = 0; i < 20; i++) {
			long spread = ((i % 2 == 0) ? reach : Duration.ofHours(2)).toMillis();
			questions.add(centre.plusMillis(this.random.nextLong(-spread, spread)));
		}
		for (Instant asked : questions) {
			Instant expected = due.higher(asked);
			Instant actual = times.apply(asked);
			this.compared++;
			if ((expected != null) ? !actual.equals(expected) : actual.isBefore(until)) {
				throw new AssertionError("'%s' in %s after %s gives %s, not %s".formatted(cron.text(), zone, asked,
						actual, (expected != null) ? expected : "a time from " + until));
			}
		}
	}

	/** Every offset here is in whole minutes, so the clock is read once in each. */
	private static NavigableSet<Instant> watch(Cron cron, ZoneRules zone, Instant from, Instant until) {
		NavigableSet<Instant> due = new TreeSet<>();
		Instant start = from.minus(Duration.ofHours(3));
		LocalDateTime reached = LocalDateTime.ofInstant(start, zone.getOffset(start));
		for (Instant time = start; time.isBefore(until); time = time.plusSeconds(60)) {
			LocalDateTime shown = LocalDateTime.ofInstant(time, zone.getOffset(time));
			if (cron.minutes().test(shown) && (cron.everyHour() || shown.isAfter(reached))) {
				for (int second : cron.seconds()) {
					due.add(time.plusSeconds(second));
				}
			}
			while (reached.isBefore(shown)) {
				reached = reached.plusMinutes(1);
				if (reached.isBefore(shown) && !cron.everyHour() && cron.minutes().test(reached)) {
					due.add(time);
				}
			}
		}
		return due.tailSet(from, true);
	}

	private Cron cron(int nearHour, boolean someDays) {
		int second = this.random.nextInt(59);
		Numbers minutes = numbers(0, 59, this.random.nextInt(60));
		Numbers hours = numbers(0, 23, Math.floorMod(nearHour + this.random.nextInt(-1, 2), 24));
		Numbers months = (someDays && this.random.nextInt(4) == 0) ? numbers(1, 12, this.random.nextInt(1, 13))
				: new Numbers("*", (value) -> true);
		Days any = new Days("*", (day) -> true);
		int limited = someDays ? this.random.nextInt(6) : -1;
		Days ofMonth = (limited >= 0 && limited <= 3) ? either(dayOfMonth(), dayOfMonth()) : any;
		Days ofWeek = (limited >= 3) ? either(dayOfWeek(), dayOfWeek()) : any;
		return new Cron(
				String.join(" ", second + ",59", minutes.text(), hours.text(), ofMonth
					.text(), months.text(), ofWeek.text()),
				List.of(second, 59), IntStream.range(0, 24).allMatch(hours.has()),
				(time) -> minutes.has().test(time.getMinute()) && hours.has().test(time.getHour())
						&& months.has().test(time.getMonthValue()) && ofMonth.has().test(time.toLocalDate())
						&& ofWeek.has().test(time.toLocalDate()));
	}

	private Numbers numbers(int least, int most, int one) {
		int other = this.random.nextInt(one, most + 1);
		int step = this.random.nextInt(2, 20);
		return switch (this.random.nextInt(5)) {
			case 0 -> new Numbers("*/" + step, (value) -> (value - least) % step == 0);
			case 1 -> new Numbers(one + "-" + other, (value) -> value >= one && value <= other);
			case 2 -> new Numbers(one + "," + other, (value) -> value == one || value == other);
			case 3 -> new Numbers("" + one, (value) -> value == one);
			default -> (most == 23) ? new Numbers("*", (value) -> true)
					: new Numbers(one + "/" + step, (value) -> value >= one && (value - one) % step == 0);
		};
	}

	private Days either(Days one, Days other) {
		return this.random.nextBoolean() ? one : new Days(one.text() + "," + other.text(), one.has().or(other.has()));
	}

	private Days dayOfMonth() {
		int number = List.of(1, 2, 3, 27, 28, 29, 30, 31).get(this.random.nextInt(8));
		return switch (this.random.nextInt(6)) {
			case 0 -> new Days("L", (day) -> day.plusDays(1).getDayOfMonth() == 1);
			case 1 -> new Days("LW", (day) -> day.equals(nearestWeekday(day, 31)));
			case 2 -> new Days("L-" + number,
					(day) -> day.plusDays(number).equals(day.with(TemporalAdjusters.lastDayOfMonth())));
			case 3 -> new Days("" + number, (day) -> day.getDayOfMonth() == number);
			default -> new Days(number + "W",
					(day) -> YearMonth.from(day).isValidDay(number) && day.equals(nearestWeekday(day, number)));
		};
	}

	private static LocalDate nearestWeekday(LocalDate inMonth, int number) {
		LocalDate first = inMonth.withDayOfMonth(1);
		return first.datesUntil(first.plusMonths(1))
			.filter((day) -> day.getDayOfWeek().getValue() <= 5)
			.min(Comparator.comparingInt((day) -> Math.abs(day.getDayOfMonth() - number)))
			.orElseThrow();
	}

	private Days dayOfWeek() {
		DayOfWeek weekday = DayOfWeek.of(this.random.nextInt(1, 8));
		String text = this.random.nextBoolean() ? WEEKDAYS.get(weekday.ordinal()) : "" + weekday.getValue() % 7;
		int ordinal = List.of(1, 4, 5, 6).get(this.random.nextInt(4));
		return switch (this.random.nextInt(3)) {
			case 0 -> new Days(text, (day) -> day.getDayOfWeek() == weekday);
			case 1 -> new Days(text + "L", (day) -> day.equals(day.with(TemporalAdjusters.lastInMonth(weekday))));
			default -> new Days(text + "#" + ordinal,
					(day) -> day.equals(day.with(TemporalAdjusters.dayOfWeekInMonth(ordinal, weekday))));
		};
	}

	private static Instant startOf(YearMonth month) {
		return month.atDay(1).atStartOfDay().toInstant(ZoneOffset.UTC);
	}

	private record Cron(String text, List<Integer> seconds, boolean everyHour, Predicate<LocalDateTime> minutes) {
	}

	private record Numbers(String text, IntPredicate has) {
	}

	private record Days(String text, Predicate<LocalDate> has) {
	}

}
