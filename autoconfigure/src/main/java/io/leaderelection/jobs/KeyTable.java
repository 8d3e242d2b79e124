package io.leaderelection.jobs;

import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

import io.leaderelection.KeyedJob;
import io.leaderelection.Schedule;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.keyed.Key;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.KeyRules;
import io.leaderelection.jobs.rules.keyed.KeyRules.DueTimes;
import io.leaderelection.jobs.rules.keyed.Sweep;
import org.jspecify.annotations.Nullable;

import org.springframework.util.Assert;

/**
 * Turns what {@link KeyedJob#schedules} gives into keys. Only one thread at a time reads.
 */
final class KeyTable {

	static final int MOST_KEYS = 2_000_000;

	/** Those of the last answer, since an expression is slow to read. */
	private Map<Cron, DueTimes> crons = Map.of();

	/**
	 * Gives the wanted keys by position.
	 * @param problems hears once of all the keys that cannot be used
	 */
	List<Key> read(@Nullable Map<String, Schedule> schedules, LongPredicate wanted, Consumer<Throwable> problems) {
		Assert.state(schedules != null, "schedules() returned null");
		Assert.state(schedules.size() <= MOST_KEYS,
				() -> "schedules() gave " + schedules.size() + " keys, but a job can have " + MOST_KEYS);
		Reading reading = new Reading();
		schedules.forEach((key, schedule) -> reading.add(key, schedule, wanted));
		List<Key> keys = reading.sorted();
		this.crons = reading.crons;
		if (reading.firstProblem != null) {
			problems.accept(new IllegalArgumentException(reading.firstProblem
					+ ((reading.problems > 1) ? ". " + (reading.problems - 1) + " more keys cannot be used" : "")));
		}
		return keys;
	}

	private final class Reading {

		private final List<Key> keys = new ArrayList<>();

		private final Map<Cron, DueTimes> crons = new HashMap<>();

		private final Map<Schedule, Optional<KeyRules>> rules = new HashMap<>();

		private final Map<String, Long> cronItems = new HashMap<>();

		private @Nullable String firstProblem;

		private int problems;

		void add(@Nullable String key, @Nullable Schedule schedule, LongPredicate wanted) {
			if (key == null) {
				refuse(() -> "schedules() gave a null key");
				return;
			}
			long position = KeyRange.positionOf(key);
			if (wanted.test(position)) {
				this.keys.add(new Key(position, key, rulesFor(key, schedule)));
			}
		}

		private @Nullable KeyRules rulesFor(String key, @Nullable Schedule schedule) {
			if (schedule == null) {
				refuse(() -> "The key '" + LogText.of(key) + "' has no schedule");
				return null;
			}
			Optional<KeyRules> known = this.rules.computeIfAbsent(schedule, (same) -> parse(key, schedule));
			this.problems += known.isPresent() ? 0 : 1;
			return known.orElse(null);
		}

		private Optional<KeyRules> parse(String key, Schedule schedule) {
			try {
				DueTimes times = schedule.period()
					.map((period) -> KeyRules.every(period.toMillis()))
					.orElseGet(() -> this.crons.computeIfAbsent(
							new Cron(schedule.expression().orElseThrow(), schedule.zone().orElseThrow()),
							this::timesOf));
				return Optional.of(new KeyRules(times, new Retries(schedule.retries(), schedule.retryDelay()),
						schedule.timeout().orElse(null), schedule.catchUpWithin().orElse(null),
						schedule.catchesUpEach()));
			}
			catch (RuntimeException ex) {
				this.firstProblem = Objects.requireNonNullElse(this.firstProblem, LogText
					.of("The key '" + key + "' cannot be scheduled by " + schedule + ": " + ex.getMessage()));
				return Optional.empty();
			}
		}

		private DueTimes timesOf(Cron cron) {
			if (cron.expression().strip().equals("-")) {
				return (position, time) -> Sweep.NEVER;
			}
			DueTimes known = KeyTable.this.crons.get(cron);
			return (known != null) ? known : new SharedTimes(cron,
					new CronTimes(new CronFields(cron.expression(), this.cronItems), cron.zone()));
		}

		private void refuse(Supplier<String> problem) {
			this.firstProblem = Objects.requireNonNullElseGet(this.firstProblem, problem);
			this.problems++;
		}

		List<Key> sorted() {
			this.keys.sort(Comparator.comparingLong(Key::position).thenComparing(Key::text));
			List<Key> distinct = new ArrayList<>(this.keys.size());
			for (Key key : this.keys) {
				Key former = distinct.isEmpty() ? null : distinct.get(distinct.size() - 1);
				if (former != null && former.position() == key.position()) {
					refuse(() -> LogText.of("The key '" + key.text() + "' has the same hash as '" + former.text()
							+ "', so rename one"));
				}
				else {
					distinct.add(key);
				}
			}
			return distinct;
		}

	}

	private record Cron(String expression, ZoneId zone) {
	}

	/** No time is due between these two. */
	private record Gap(long from, long due) {

		static final Gap NONE = new Gap(0, 0);

		boolean contains(long time) {
			return time >= this.from && time < this.due;
		}

	}

	/**
	 * Remembers its last two answers, since the keys of one expression ask in turn for
	 * the time that is owed and the one after it. Threads may race, as every gap is true.
	 */
	private static final class SharedTimes implements DueTimes {

		private final Cron cron;

		private final CronTimes times;

		private Gap latest = Gap.NONE;

		private Gap former = Gap.NONE;

		SharedTimes(Cron cron, CronTimes times) {
			Assert.isTrue(times.isEverDue(), "It is never due");
			this.cron = cron;
			this.times = times;
		}

		@Override
		public long after(long position, long time) {
			Gap first = this.latest;
			if (first.contains(time)) {
				return first.due();
			}
			Gap found = this.former;
			if (!found.contains(time)) {
				found = new Gap(time, this.times.apply(Instant.ofEpochMilli(time)).toEpochMilli());
			}
			this.former = (found.due() != first.due()) ? first : this.former;
			this.latest = found;
			return found.due();
		}

		@Override
		public boolean equals(@Nullable Object other) {
			return this == other || (other instanceof SharedTimes that && this.cron.equals(that.cron));
		}

		@Override
		public int hashCode() {
			return this.cron.hashCode();
		}

	}

}
