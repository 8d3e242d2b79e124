package io.leaderelection.jobs.rules.keyed;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.jobs.rules.keyed.OpenRun.Kind;
import io.leaderelection.shards.rules.KeyHash;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

/**
 * What the simulation, with its few keys, cannot show.
 */
class SweepTests {

	private static final long START = 1_800_000_000_000L;

	private static final long DAY = 86_400_000;

	private static final KeyRules DAILY = new KeyRules(
			(position, time) -> START + (Math.floorDiv(time - START, DAY) + 1) * DAY, Retries.NONE, null, null, false);

	private static final long MINUTE = 60_000;

	private static final Retries RETRIES = new Retries(5, Duration.ofMinutes(1));

	private static final KeyRules BILLED = new KeyRules(DAILY.times(), RETRIES, null, null, true);

	@ParameterizedTest
	@ValueSource(ints = { 1, 3, 7, 64, 1000, 1024 })
	void aShardIsOneRangeOfPositions(int count) {
		for (int i = 0; i < 5000; i++) {
			String key = "tenant-" + i;
			assertThat(KeyRange.ofShard(KeyHash.shardOf(key, count), count).contains(KeyRange.positionOf(key)))
				.isTrue();
		}
		for (int shard = 0; shard < count; shard++) {
			KeyRange range = KeyRange.ofShard(shard, count);
			assertThat(LongStream.of(range.from(), range.to() - 1)
				.map((edge) -> ((edge >>> KeyRange.LOW_BITS) * count) >>> 32)).containsOnly((long) shard);
		}
	}

	@Test
	void keysOfOneHashCodeHaveTheirOwnPositionsWhichNeverChange() {
		assertThat(Stream.of("AaAa", "AaBB", "BBAa", "BBBB", "", "\0", "\0\0").map(KeyRange::positionOf))
			.doesNotHaveDuplicates();
		assertThat(KeyRange.positionOf("acme")).isEqualTo(0x197b344ca6d2f2dbL);
	}

	@Test
	void aPeriodSpreadsItsKeysEvenly() {
		Map<Long, Long> byHour = keys(24_000, DAILY).stream()
			.collect(Collectors.groupingBy(
					(key) -> (KeyRules.every(DAY).after(key.position(), START) - START - 1) / 3_600_000,
					Collectors.counting()));
		assertThat(byHour).hasSize(24).allSatisfy((hour, count) -> assertThat(count).isBetween(850L, 1150L));
	}

	@Test
	void aHandoverAtEveryStepStoresLittleAndRunsEachKeyOnce() {
		List<Key> keys = keys(20_000, DAILY);
		KeyedProgress progress = KeyedProgress.ofNewJob(START);
		List<String> ran = new ArrayList<>();
		for (int round = 1; round <= 25; round++) {
			long now = START + DAY + round;
			int count = 1 + round % 5;
			int left = 1000;
			for (int shard = 0; shard < count; shard++) {
				for (Span span : progress.within(KeyRange.ofShard(shard, count))) {
					Sweep sweep = sweep(span, keys, now);
					List<String> more = run(sweep, left, now);
					left -= more.size();
					ran.addAll(more);
					sweep.idle(Sweep.NEVER, now);
					progress = progress.merge(new KeyedProgress(sweep.spans(round, false), History.NONE));
				}
			}
			String text = SweepFormat.text(progress, true);
			assertThat(text).hasSizeLessThan(600);
			progress = SweepFormat.parse(text).orElseThrow();
		}
		assertThat(ran).hasSameSizeAs(keys).doesNotHaveDuplicates();
		assertThat(progress.summary().next()).isEqualTo(Instant.ofEpochMilli(START + 2 * DAY));
	}

	@ParameterizedTest
	@CsvSource({ "20, true", "5, false", "1, false" })
	void ofManyKeysThatFailNoneHoldsUpAnotherAndAMoveLosesNoRetry(int oneIn, boolean exact) {
		List<Key> keys = keys(100_000, BILLED);
		Predicate<String> fails = (key) -> Integer.parseInt(key.substring("tenant-".length())) % oneIn == 0;
		Sweep sweep = sweep(keys);
		List<Turn.Start> first = attempts(sweep, Integer.MAX_VALUE, START + DAY, fails);
		assertThat(first).hasSize(keys.size()).allMatch((attempt) -> attempt.number() == 1);

		KeyedProgress stored = stored(sweep);
		assertThat(stored.failedKeys()).isEqualTo(keys.size() / oneIn);
		Set<String> again = new HashSet<>(
				run(sweep(stored.spans().get(0), keys, START + DAY + 1), Integer.MAX_VALUE, START + DAY + MINUTE));
		assertThat(again.stream().filter(fails).count()).isEqualTo(keys.size() / oneIn);
		assertThat(again.stream().allMatch(fails)).isEqualTo(exact || oneIn == 1);
	}

	@Test
	void fiveThousandRetriesAtScatteredTimesAreStoredExactly() {
		Sweep sweep = sweep(keys(5000, new KeyRules(KeyRules.every(DAY), RETRIES, null, null, false)));
		for (long now = START; now <= START + DAY; now += 10 * MINUTE) {
			while (sweep.hasDueKey(Sweep.NEVER, now)) {
				sweep.openRuns(1, Sweep.NEVER, now);
				sweep.failed((Turn.Start) sweep.turn(chance(false, now)), now);
			}
		}
		assertThat(sweep.spans(1, false).get(0).runs()).hasSize(5000);
		assertThat(stored(sweep).spans().equals(sweep.spans(1, false))).isTrue();
	}

	@Test
	void sixteenJobsOnManyShardsShareOneBudget() {
		List<Key> keys = keys(10_000, BILLED);
		List<Span> spans = new ArrayList<>();
		for (int shard = 0; shard < 128; shard++) {
			Sweep sweep = sweep(Span.plain(KeyRange.ofShard(shard, 128), START), keys, START);
			sweep.countAsTaken(new KeyOrder(START, "any"));
			attempts(sweep, Integer.MAX_VALUE, START + DAY + shard, (key) -> key.endsWith("7"));
			spans.addAll(sweep.spans(START + DAY, true));
		}
		Map<String, KeyedProgress> jobs = IntStream.range(0, 16)
			.boxed()
			.collect(Collectors.toMap((job) -> "job-" + job, (job) -> new KeyedProgress(spans, History.NONE)));
		Map<String, String> texts = Budget.fit(jobs, Budget.BYTES);
		assertThat(texts.toString().length()).isLessThanOrEqualTo(Budget.BYTES);
		assertThat(texts.values())
			.allSatisfy((text) -> assertThat(SweepFormat.parse(text).orElseThrow().failedKeys()).isEqualTo(1000));
	}

	@Test
	void aReleaseThatPassesOverThePackedPartsLosesNoRetry() {
		List<Key> keys = keys(3000, BILLED);
		Sweep sweep = sweep(keys);
		attempts(sweep, Integer.MAX_VALUE, START + DAY, (key) -> true);
		KeyedProgress whole = stored(sweep);
		KeyedProgress seen = SweepFormat.parse(SweepFormat.text(whole, false).replaceAll(";\\+ [^;]*", ""))
			.orElseThrow();
		assertThat(seen.spans().get(0).runs()).isEmpty();
		assertThat(run(sweep(seen.spans().get(0), keys, START + DAY), 5000, START + DAY)).hasSize(3000);
		assertThat(seen.merge(whole).equals(whole) && whole.merge(seen).equals(whole)).isTrue();
	}

	@Test
	void anyNumberOfBadSchedulesAreMadeUpOnceMended() {
		List<Key> keys = new ArrayList<>(keys(20_000, null));
		keys.set(0, new Key(keys.get(0).position(), keys.get(0).text(), DAILY));
		Sweep sweep = sweep(keys);
		assertThat(run(sweep, 10, START + DAY)).hasSize(1);
		Sweep next = sweep(stored(sweep).spans().get(0), keys(20_000, DAILY), START + DAY);
		assertThat(run(next, Integer.MAX_VALUE, START + DAY).size()).isBetween(19_999, 20_000);
	}

	@Test
	void whatIsDueAtAReadingIsJudgedByThatAnswer() {
		long nine = START + 10 * MINUTE;
		Sweep sweep = sweep(at(Map.of("earlier", nine + MINUTE, "later", nine, "deleted", nine, "same", nine)));
		assertThat(sweep.hasDueKey(nine, nine + 5)).isFalse();
		assertThat(revise(sweep, at(Map.of("earlier", nine, "later", nine + MINUTE, "added", nine, "same", nine)),
				nine + 5))
			.isEmpty();
		assertThat(run(sweep, 10, nine + 10)).containsExactlyInAnyOrder("earlier", "added", "same");
		assertThat(run(sweep, 10, nine + MINUTE)).containsExactly("later");
	}

	@Test
	void aNewKeyCountsFromTheAnswerBefore() {
		Sweep sweep = sweep(List.of());
		revise(sweep, List.of(), START + MINUTE);
		sweep.idle(Sweep.NEVER, START + 2 * MINUTE);
		revise(sweep, at(Map.of("reminder", START + MINUTE + 30_000, "past", START + 30_000)), START + 2 * MINUTE);
		assertThat(run(sweep, 10, START + 2 * MINUTE)).containsExactly("reminder");
	}

	@Test
	void anEditKeepsTheRunThatIsOwedAndADeletionTellsOfIt() {
		long due = START + MINUTE;
		List<Key> keys = at(Map.of("edited", due, "deleted", due));
		Sweep sweep = sweep(keys);
		revise(sweep, keys, due + MINUTE);
		assertThat(revise(sweep, at(Map.of("edited", due + DAY)), due + 2 * MINUTE))
			.containsExactly(new Turn.Dropped("deleted", due));
		assertThat(dues(sweep, due + 2 * MINUTE)).containsExactly(due);
		assertThat(dues(sweep, due + DAY)).containsExactly(due + DAY);
	}

	@Test
	void anOrderStartsTheRunThatIsOwedEvenAcrossAHandover() {
		List<Key> keys = keys(1, DAILY);
		Sweep sweep = sweep(keys);
		sweep.order("tenant-0", null, START + DAY + 5);
		assertThat(attempts(sweep, 1, START + DAY + 5, (key) -> false)).extracting(Turn.Start::due)
			.containsExactly(START + DAY);
		assertThat(dues(sweep(stored(sweep).spans().get(0), keys, START + DAY + 6), START + DAY + 7)).isEmpty();
		assertThat(dues(sweep, START + DAY + 7)).isEmpty();
	}

	@Test
	void aRerunDoesNotWaitForARetryNorLoseIt() {
		List<Key> keys = keys(1, BILLED);
		Sweep sweep = sweep(keys);
		attempts(sweep, 1, START + DAY, (key) -> true);
		sweep.order("tenant-0", START - DAY, START + DAY + 1);
		Sweep next = sweep(stored(sweep).spans().get(0), keys, START + DAY + 2);
		assertThat(dues(next, START + DAY + 2)).containsExactly(START - DAY);
		assertThat(dues(next, START + 2 * DAY)).containsExactly(START + DAY, START + 2 * DAY);
	}

	@Test
	void eachMissedTimeRunsEvenAfterAPauseUpToABound() {
		Sweep sweep = sweep(keys(1, BILLED));
		sweep.setPaused(true, START + 1);
		sweep.setPaused(false, START + 3 * DAY + 1);
		assertThat(dues(sweep, START + 3 * DAY + 1)).containsExactly(START + DAY, START + 2 * DAY, START + 3 * DAY);
		assertThat(dues(sweep, START + 5000 * DAY)).hasSize(1000).isSorted().endsWith(START + 5000 * DAY);
		assertThat(attempts(sweep(keys(1, DAILY)), 5, START + 3 * DAY, (key) -> false))
			.extracting(Turn.Start::due, Turn.Start::until)
			.containsExactly(tuple(START + DAY, START + 3 * DAY));
	}

	@Test
	void theKeysThatAreSkippedForLackOfWorkersChange() {
		Sweep sweep = sweep(keys(600, new KeyRules(DAILY.times(), Retries.NONE, null, Duration.ofMinutes(1), false)));
		Set<String> ran = new HashSet<>();
		for (int day = 1; day <= 20; day++) {
			ran.addAll(run(sweep, 250, START + day * DAY));
			assertThat(run(sweep, 600, START + day * DAY + 2 * MINUTE)).isEmpty();
		}
		assertThat(ran).hasSize(600);
	}

	@Test
	void afterASecondDeathARunWaitsForItsRetryDelay() {
		List<Key> keys = keys(1, BILLED);
		OpenRun running = OpenRun.of(keys.get(0).position(), Kind.SCHEDULED, START, START, 0)
			.with(new AttemptCounts(2, 0, 1, true, null));
		Sweep sweep = sweep(new Span(KeyRange.ALL, 1, START, START, new Span.Status(Pause.NONE, 0, 0, true),
				List.of(running), null, 0, List.of()), keys, START + 1);
		assertThat(dues(sweep, START + MINUTE)).isEmpty();
		assertThat(dues(sweep, START + MINUTE + 1)).containsExactly(START);
	}

	@Test
	void aPauseInTheMiddleOfAPassKeepsWhatWasDueAndDropsWhatPasses() {
		Sweep sweep = sweep(keys(100, DAILY));
		assertThat(run(sweep, 30, START + DAY)).hasSize(30);
		sweep.setPaused(true, START + DAY + 1);
		assertThat(run(sweep, 100, START + 2 * DAY)).isEmpty();
		sweep.setPaused(false, START + 2 * DAY + 1);
		assertThat(run(sweep, 1000, START + 2 * DAY + 1)).hasSize(70);
		assertThat(run(sweep, 1000, START + 3 * DAY)).hasSize(100);
	}

	@Test
	void progressFromTheFarFutureIsDiscarded() {
		Sweep sweep = sweep(keys(10, DAILY));
		assertThat(run(sweep, 100, START + 400 * DAY)).hasSize(10);
		assertThat(sweep.isFromTheFuture(START + 400 * DAY - 60_000)).isFalse();
		assertThat(sweep.isFromTheFuture(START + 1)).isTrue();
		Sweep afresh = sweep.broughtBackTo(START + 1);
		revise(afresh, keys(10, DAILY), START + 1);
		assertThat(run(afresh, 100, START + DAY)).hasSize(10);
	}

	@Test
	void theStoredFormIsReadWhole() {
		String text = "history next=1970-01-01T00:00:00Z succeeded=2027-01-15T08:00:00Z;span 0 1 5 mywpiww0 mywpiwx0 1 2 7 mywpiww1 mywpiww2 1;"
				+ "run 0abc mywpiwv0 mywpiww0 3 1 1 mywpiwy0 2 1 1;span 2 4 6 mywpiww0";
		KeyedProgress progress = SweepFormat.parse(text).orElseThrow();
		assertThat(progress.spans()).containsExactly(
				new Span(KeyRange.ofShard(0, 4), 5, START, START + 36,
						new Span.Status(new Pause(START + 1, START + 2, true), 7, 2, true),
						List.of(new OpenRun(0xabcL << 48, Kind.SCHEDULED, START - 36, START,
								new AttemptCounts(3, 1, 2, true, Instant.ofEpochMilli(START + 72)), true, true, 0,
								null)),
						null, 0, List.of()),
				new Span(KeyRange.ofShard(1, 2), 6, START, Sweep.NEVER, new Span.Status(Pause.NONE, 0, 0, false),
						List.of(), null, 0, List.of()));
		assertThat(SweepFormat.text(progress, true)).isEqualTo(text);
		assertThat(SweepFormat.parse(text + " 0 0 0 0 0 0 0 later;unknown kind")).contains(progress);
	}

	@Test
	void thePackedFormNeverChanges() {
		OpenRun retry = OpenRun.of(900, Kind.SCHEDULED, START - 9, START - 5, START)
			.with(new AttemptCounts(3, 2, 1, false, Instant.ofEpochMilli(START + 72)));
		KeyedProgress progress = new KeyedProgress(List
			.of(new Span(KeyRange.ALL, 5, START, START + 36, new Span.Status(Pause.NONE, 0, 0, false),
					List.of(OpenRun.of(7, Kind.FAILED, START - 1, START, 0),
							OpenRun.of(900, Kind.EXTRA, 1000, START - 5, 0).withOrders(true, false).followedBy(retry)),
					new Span.Redo(KeyRange.ALL, START - 100), 12, List.of(new Receipt(900, -2)))),
				History.NONE);
		String text = "history next=1970-01-01T00:00:00Z;span 0 4 5 mywpiwt8 mywpiwx0;"
				+ "+ ZAwBAH4BhAf+//////////8BAgcDAQIAAAAAAP0GKQqmsOKF42gAAAAAAAAKCJEBAQMCAQ";
		assertThat(SweepFormat.text(progress, true)).isEqualTo(text);
		assertThat(SweepFormat.parse(text)).contains(progress);
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "nonsense", "span 2 1 1 1", "span 0 5 1 1", "span 0 2 1 1;span 1 3 1 1", "span 0 1 1",
			"span 0 1 1 -1", "span 0 1 1 zzzzzzzzzzzz", "span f 1 1 1", "span 0 1 1 1;run 2 1 1", "run 0 1 1",
			"+ AAAAAA", "span 0 1 1 1;+ AA", "span 0 1 1 1;+ !" })
	void anEditedFormIsPassedOver(String text) {
		assertThat(SweepFormat.parse(text)).isEmpty();
	}

	@Test
	void ordersWaitInABoundedListUntilTheyAreTaken() {
		String orders = null;
		for (int i = 0; i < KeyOrder.MOST_WAITING; i++) {
			orders = KeyOrder.append(orders, "tenant-" + i, KeyedProgress.NONE, START - i);
		}
		String full = orders;
		assertThatIllegalStateException().isThrownBy(() -> KeyOrder.append(full, "more", KeyedProgress.NONE, START));
		Sweep sweep = sweep(keys(KeyOrder.MOST_WAITING, DAILY));
		KeyOrder.parse(full + " 12:%zz nonsense").forEach(sweep::countAsTaken);
		KeyedProgress taken = new KeyedProgress(sweep.spans(1, true), History.NONE);
		assertThat(KeyOrder.parse(KeyOrder.append(full, "more", taken, START)))
			.containsExactly(new KeyOrder(START + KeyOrder.MOST_WAITING, "more"));
	}

	private static Sweep sweep(List<Key> keys) {
		return sweep(Span.plain(KeyRange.ALL, START), keys, START);
	}

	private static Sweep sweep(Span span, List<Key> keys, long now) {
		Sweep sweep = new Sweep(span, now);
		revise(sweep, keys, now);
		return sweep;
	}

	private static List<Turn.Dropped> revise(Sweep sweep, List<Key> keys, long now) {
		List<Turn.Dropped> dropped = new ArrayList<>();
		Revision revision = sweep.beginRevision().compare(keys);
		for (boolean more = true; more;) {
			more = sweep.revise(revision, now, dropped::add);
		}
		return dropped;
	}

	/** What the next owner reads. */
	private static KeyedProgress stored(Sweep sweep) {
		String text = Budget.fit(Map.of("job", new KeyedProgress(sweep.spans(1, false), History.NONE)), Budget.BYTES)
			.get("job");
		assertThat(text.length()).isLessThan(Budget.BYTES);
		return SweepFormat.parse(text).orElseThrow();
	}

	private static List<String> run(Sweep sweep, int most, long now) {
		return attempts(sweep, most, now, (key) -> false).stream().map((attempt) -> attempt.key().text()).toList();
	}

	private static List<Long> dues(Sweep sweep, long now) {
		return attempts(sweep, Integer.MAX_VALUE, now, (key) -> false).stream().map(Turn.Start::due).toList();
	}

	private static List<Turn.Start> attempts(Sweep sweep, int most, long now, Predicate<String> fails) {
		List<Turn.Start> made = new ArrayList<>();
		while (made.size() < most) {
			Chance chance = chance(!sweep.hasTurn(chance(false, now)), now);
			if (chance.forRetries() && sweep.hasDueKey(Sweep.NEVER, now)) {
				sweep.openRuns(1, Sweep.NEVER, now);
			}
			else if (!sweep.hasTurn(chance)) {
				break;
			}
			else if (sweep.turn(chance) instanceof Turn.Start attempt) {
				made.add(attempt);
				if (fails.test(attempt.key().text())) {
					sweep.failed(attempt, now);
				}
				else {
					sweep.succeeded(attempt, now);
				}
			}
		}
		return made;
	}

	private static Chance chance(boolean forRetries, long now) {
		return new Chance(forRetries, now, Suspects.NONE, 64, now);
	}

	/** Keys that are due once. */
	private static List<Key> at(Map<String, Long> dues) {
		return dues.entrySet()
			.stream()
			.map((key) -> new Key(KeyRange.positionOf(key.getKey()), key.getKey(),
					new KeyRules(new Once(key.getValue()), Retries.NONE, null, null, false)))
			.sorted(Comparator.comparingLong(Key::position))
			.toList();
	}

	private static List<Key> keys(int count, KeyRules rules) {
		return IntStream.range(0, count)
			.mapToObj((i) -> new Key(KeyRange.positionOf("tenant-" + i), "tenant-" + i, rules))
			.sorted(Comparator.comparingLong(Key::position))
			.toList();
	}

	private record Once(long due) implements KeyRules.DueTimes {

		@Override
		public long after(long position, long time) {
			return (time < this.due) ? this.due : Sweep.NEVER;
		}

	}

}
