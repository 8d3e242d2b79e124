package io.leaderelection.jobs.rules.keyed;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.leaderelection.jobs.rules.AttemptCounts;
import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.Retries;
import io.leaderelection.shards.rules.KeyHash;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/**
 * What the simulation, with its few keys, cannot show.
 */
class SweepTests {

	private static final long START = 1_800_000_000_000L;

	private static final long DAY = 86_400_000;

	private static final KeyRules DAILY = new KeyRules(
			(position, time) -> START + (Math.floorDiv(time - START, DAY) + 1) * DAY, Retries.NONE, null, null);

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
					Sweep sweep = new Sweep(span, now);
					sweep.setKeys(keys, now);
					List<String> more = run(sweep, left, now);
					left -= more.size();
					ran.addAll(more);
					progress = progress.merge(new KeyedProgress(sweep.spans(round, false, now), History.NONE));
				}
			}
			String text = SweepFormat.text(progress);
			assertThat(text).hasSizeLessThan(300);
			progress = SweepFormat.parse(text).orElseThrow();
		}
		assertThat(ran).isEqualTo(keys.stream().map(Key::text).toList());
		assertThat(progress.summary().next()).isEqualTo(Instant.ofEpochMilli(START + 2 * DAY));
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
		assertThat(sweep.discardIfFromTheFuture(START + 400 * DAY - 60_000)).isFalse();
		assertThat(sweep.discardIfFromTheFuture(START + 1)).isTrue();
		assertThat(run(sweep, 100, START + DAY)).hasSize(10);
	}

	@Test
	void theStoredFormIsReadWhole() {
		String text = "history next=1970-01-01T00:00:00Z succeeded=2027-01-15T08:00:00Z;span 0 1 5 mywpiww0 mywpiwx0 1 2 7 mywpiww1 mywpiww2 1;"
				+ "run 0abc mywpiwv0 mywpiww0 3 1 1 mywpiwy0 2 1 1;span 2 4 6 mywpiww0";
		KeyedProgress progress = SweepFormat.parse(text).orElseThrow();
		assertThat(progress.spans()).containsExactly(
				new Span(KeyRange.ofShard(0, 4), 5, START, START + 36,
						new Span.Status(new Pause(START + 1, START + 2, true), 7, 2, true),
						List.of(new OpenRun(0xabcL << 48, START - 36, START,
								new AttemptCounts(3, 1, 2, true, Instant.ofEpochMilli(START + 72)), true, true))),
				new Span(KeyRange.ofShard(1, 2), 6, START, Sweep.NEVER, new Span.Status(Pause.NONE, 0, 0, false),
						List.of()));
		assertThat(SweepFormat.text(progress)).isEqualTo(text);
		assertThat(SweepFormat.parse(text + " 0 0 0 0 0 0 0 later;unknown kind")).contains(progress);
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "nonsense", "span 2 1 1 1", "span 0 5 1 1", "span 0 2 1 1;span 1 3 1 1", "span 0 1 1",
			"span 0 1 1 -1", "span 0 1 1 zzzzzzzzzzzz", "span f 1 1 1", "span 0 1 1 1;run 2 1 1", "run 0 1 1" })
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
		KeyOrder.parse(full + " 12:%zz nonsense").forEach((order) -> assertThat(sweep.take(order, START)).isTrue());
		KeyedProgress taken = new KeyedProgress(sweep.spans(1, true, START), History.NONE);
		assertThat(KeyOrder.parse(KeyOrder.append(full, "more", taken, START)))
			.containsExactly(new KeyOrder(START + KeyOrder.MOST_WAITING, "more"));
	}

	private static Sweep sweep(List<Key> keys) {
		Sweep sweep = new Sweep(Span.ofNewJob(START), START);
		sweep.setKeys(keys, START);
		return sweep;
	}

	private static List<String> run(Sweep sweep, int most, long now) {
		List<String> ran = new ArrayList<>();
		while (ran.size() < most && sweep.hasDueKey(now)) {
			sweep.openRuns(1, now);
			Turn.Start attempt = (Turn.Start) sweep.turn(Suspects.NONE, now);
			sweep.succeeded(attempt, now);
			ran.add(attempt.key().text());
		}
		return ran;
	}

	private static List<Key> keys(int count, KeyRules rules) {
		return IntStream.range(0, count)
			.mapToObj((i) -> new Key(KeyRange.positionOf("tenant-" + i), "tenant-" + i, rules))
			.sorted(Comparator.comparingLong(Key::position))
			.toList();
	}

}
