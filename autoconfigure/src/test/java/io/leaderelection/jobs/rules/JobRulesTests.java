package io.leaderelection.jobs.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.Progress.Run;
import io.leaderelection.jobs.rules.Progress.Unfinished;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class JobRulesTests {

	private final JobRules rules = every(100, null);

	private final JobRules delayed = delay(1000, 0);

	@Test
	void missedTimesBecomeOneRunForTheOldest() {
		Progress late = this.rules.replan(this.rules.begin(at(50)), at(450));
		assertThat(late.next()).isEqualTo(at(100));
		assertThat(run(this.rules, late, 450, 460).next()).isEqualTo(at(500));
	}

	@Test
	void onlyARunThatStandsForLaterTimesSaysSo() {
		Progress owed = this.rules.begin(at(50));
		assertThat(this.rules.mergesUntil(this.rules.start(owed, at(199)))).isEmpty();
		assertThat(this.rules.mergesUntil(this.rules.start(owed, at(200)))).contains(at(200));
		assertThat(rate(100).mergesUntil(this.rules.start(owed, at(250)))).contains(at(250));
		assertThat(this.delayed.mergesUntil(this.rules.start(owed, at(5000)))).isEmpty();
		assertThat(each(this.rules).mergesUntil(this.rules.start(owed, at(450)))).isEmpty();
	}

	@Test
	void eachMissedTimeRunsOldestFirstThoughAPauseAndAnOrderCameBetween() {
		for (JobRules rules : List.of(each(this.rules), each(rate(100)))) {
			Progress progress = rules.order(this.rules.begin(at(50)).withHeld(true), at(450));
			List<Instant> dues = new ArrayList<>();
			while (rules.isDue(progress, at(450))) {
				dues.add(progress.next());
				progress = rules.replan(rules.resume(stored(run(rules, progress, 450, 450)), at(450)), at(450));
			}
			assertThat(dues).containsExactly(at(100), at(200), at(300), at(400));
			assertThat(progress.next()).isEqualTo(at(500));
		}
	}

	@Test
	void aBacklogKeepsItsLastThousandTimesAndARunThatHasStarted() {
		Progress owed = this.rules.begin(at(50));
		for (JobRules rules : List.of(each(this.rules), each(rate(100)))) {
			assertThat(rules.trimBacklog(owed, at(100_099))).isEmpty();
			assertThat(rules.trimBacklog(owed, at(100_100))).map(Progress::next).contains(at(200));
			assertThat(rules.trimBacklog(owed, at(2_000_000_050))).map(Progress::next).contains(at(1_999_900_100));
			assertThat(rules.trimBacklog(rules.start(owed, at(100)), at(900_000))).isEmpty();
		}
		assertThat(this.rules.trimBacklog(owed, at(900_000))).isEmpty();
	}

	@Test
	void aTimeThatIsMovedBackAcrossThePresentLosesNoTurn() {
		JobRules earlier = new JobRules(
				new Timetable.Calendar((time) -> at((time.getEpochSecond() + 20) / 100 * 100 + 80), null), Retries.NONE,
				CatchUp.EACH);
		JobRules later = each(this.rules);
		Progress waiting = run(later, later.begin(at(50)), 100, 101);
		assertThat(earlier.replan(waiting, at(170)).next()).isEqualTo(at(180));
		assertThat(earlier.replan(waiting, at(190)).next()).isEqualTo(at(200));
		assertThat(run(earlier, waiting, 200, 201).next()).isEqualTo(at(280));
	}

	@Test
	void aRunThatALockLeavesOutStaysOwedUnlessItsTimeHasJustCome() {
		JobRules rules = each(this.rules);
		Progress first = rules.begin(at(50));
		Progress second = rules.leftOut(first, rules.start(first, at(250)), at(250));
		assertThat(second.next()).isEqualTo(at(200));
		Progress waiting = rules.leftOut(second, rules.start(second, at(250)), at(250));
		assertThat(waiting.next()).isEqualTo(at(200));
		assertThat(waiting.tries()).isEqualTo(new AttemptCounts(0, 0, 0, false, at(260)));
		Progress ordered = rules.order(waiting.withHeld(true), at(251));
		assertThat(rules.isDue(ordered, at(251))).isTrue();
		assertThat(rules.mayStartAt(rules.leftOut(ordered, rules.start(ordered, at(251)), at(251)))).isEqualTo(at(261));
	}

	@Test
	void aRepeatedRunKeepsItsDueTimeAndLeavesLaterOnesARunOfTheirOwn() {
		Progress cutShort = this.rules.start(this.rules.begin(at(50)), at(100));
		Progress repeated = run(this.rules, this.rules.replan(cutShort, at(250)), 250, 260);
		assertThat(repeated.last().due()).isEqualTo(at(100));
		assertThat(this.rules.replan(repeated, at(260)).next()).isEqualTo(at(200));
	}

	@Test
	void aSuccessorWithASlowClockNeitherRepeatsNorDropsARun() {
		Progress started = this.rules.start(this.rules.begin(at(50)), at(100));
		assertThat(this.rules.replan(this.rules.succeed(started, at(101)), at(95)).next()).isEqualTo(at(200));
		assertThat(every(7, null).replan(started, at(95))).isEqualTo(started);
	}

	@Test
	void aChangedExpressionCountsFromNowAndStillPaysWhatIsOwed() {
		Progress done = run(this.rules, this.rules.begin(at(50)), 100, 101);
		assertThat(every(30, null).replan(done, at(170)).next()).isEqualTo(at(180));
		assertThat(every(1000, null).replan(done, at(170)).next()).isEqualTo(at(1000));
		assertThat(every(1000, null).replan(done, at(205)).next()).isEqualTo(at(200));
	}

	@Test
	void aFixedDelayStartsAtOnceAndThenCountsFromTheLastEnd() {
		Progress done = run(this.delayed, this.delayed.begin(at(50)), 50, 60);
		assertThat(done.last().due()).isEqualTo(at(50));
		assertThat(this.delayed.replan(done, at(500)).next()).isEqualTo(at(1060));
		assertThat(delay(5, 0).replan(done, at(500)).next()).isEqualTo(at(65));
	}

	@Test
	void aJobThatNeverRanDoesNotWaitForItsFormerExpression() {
		assertThat(this.delayed.replan(every(100_000, null).begin(at(1)), at(2)).next()).isEqualTo(at(2));
	}

	@Test
	void onlyTimesWithinTheLimitAreMadeUp() {
		JobRules limited = every(100, Duration.ofSeconds(150));
		Progress first = limited.begin(at(50));
		assertThat(limited.skipLate(first, at(250), at(250))).isEmpty();
		assertThat(limited.skipLate(first, at(251), at(251))).map(Progress::next).contains(at(200));
		assertThat(limited.skipLate(first, at(450), at(450))).map(Progress::next).contains(at(300));
		assertThat(this.rules.skipLate(first, at(1_000_000), at(1_000_000))).isEmpty();
	}

	@Test
	void aTimeThatTheLeaderWaitedForIsNeverTooLate() {
		JobRules never = every(100, Duration.ZERO);
		assertThat(never.skipLate(never.begin(at(50)), at(50), at(103))).isEmpty();
		assertThat(never.skipLate(never.begin(at(50)), at(103), at(103))).map(Progress::next).contains(at(200));
	}

	@Test
	void aFailureMovesOnAndIsNoSuccess() {
		Progress done = run(this.rules, this.rules.begin(at(50)), 100, 101);
		assertThat(this.rules.fail(this.rules.start(done, at(200)), new Fault(at(201), "full")))
			.isEqualTo(new Progress(at(300), null, false,
					new History(new Run(at(200), at(201), 1), at(101), new Fault(at(201), "full"), null)));
	}

	@Test
	void aFixedRateKeepsItsBeatAndMergesWhatItMisses() {
		JobRules rate = rate(100);
		Progress done = run(rate, rate.begin(at(50)), 51, 70);
		assertThat(rate.replan(done, at(70)).next()).isEqualTo(at(150));
		Progress late = run(rate, done, 420, 430);
		assertThat(late.last().due()).isEqualTo(at(150));
		assertThat(rate.replan(late, at(430)).next()).isEqualTo(at(450));
		assertThat(rate(10).replan(done, at(71)).next()).isEqualTo(at(80));
		assertThat(rate(1000).replan(done, at(71)).next()).isEqualTo(at(1050));
	}

	@Test
	void anInitialDelayIsWaitedOnceOverAllLeaders() {
		JobRules patient = delay(5, 10_000);
		Progress first = patient.begin(at(50));
		assertThat(patient.replan(first, at(51)).next()).isEqualTo(at(10_050));
		assertThat(patient.replan(first, at(9000)).next()).isEqualTo(at(10_050));
		assertThat(patient.replan(run(patient, first, 10_050, 10_051), at(10_052)).next()).isEqualTo(at(10_056));
	}

	@Test
	void retriesKeepTheDueTimeAndWaitTwiceAsLongEachTimeUpToAnHour() {
		JobRules retrying = new JobRules(this.rules.timetable(), new Retries(4, Duration.ofSeconds(1000)),
				CatchUp.ONCE);
		Progress progress = retrying.begin(at(50));
		long now = 100;
		for (long wait : new long[] { 1000, 2000, 3600, 3600 }) {
			progress = stored(retrying.fail(retrying.start(progress, at(now)), new Fault(at(now), "down")));
			now += wait;
			assertThat(progress.next()).isEqualTo(at(100));
			assertThat(retrying.isDue(retrying.replan(progress, at(now - 1)), at(now - 1))).isFalse();
			assertThat(retrying.isDue(progress, at(now))).isTrue();
		}
		progress = stored(retrying.fail(retrying.start(progress, at(now)), new Fault(at(now), "down")));
		assertThat(progress.last()).isEqualTo(new Run(at(100), at(now), 5));
		assertThat(progress.next()).isEqualTo(at(200));
		assertThat(progress.tries()).isEqualTo(AttemptCounts.NONE);
	}

	@Test
	void aRetryIsLateByItsOwnTimeAndWaitsNoLongerForAClockThatWasAhead() {
		JobRules limited = new JobRules(every(100, Duration.ofSeconds(5)).timetable(),
				new Retries(1, Duration.ofSeconds(10)), CatchUp.ONCE);
		Progress failed = limited.fail(limited.start(limited.begin(at(50)), at(100)), new Fault(at(150), "down"));
		assertThat(limited.skipLate(failed, at(165), at(165))).isEmpty();
		assertThat(limited.skipLate(failed, at(166), at(166))).isPresent();
		assertThat(limited.replan(failed, at(110)).nextAttempt()).isEqualTo(at(120));
	}

	@Test
	void aRunIsRepeatedAtOnceThenAfterAWaitAndGivenUpAtItsThirdDeath() {
		Progress once = die(this.rules.begin(at(50)), 110);
		assertThat(this.rules.isDue(once, at(110))).isTrue();
		Progress twice = die(once, 120);
		assertThat(twice.nextAttempt()).isEqualTo(at(130));
		assertThat(twice.history().givenUpAt()).isNull();
		Progress thrice = die(twice, 140);
		assertThat(thrice.next()).isEqualTo(at(200));
		assertThat(thrice.last()).isEqualTo(new Run(at(100), at(140), 3));
		assertThat(thrice.history().givenUpAt()).isEqualTo(at(140));
		assertThat(thrice.succeededAt()).isNull();
	}

	@Test
	void aHandoverIsNoAttemptAndEndsARowOfDeaths() {
		Progress twice = die(die(this.rules.begin(at(50)), 110), 120);
		Progress handedOver = this.rules.handOver(this.rules.start(twice, at(130)));
		assertThat(handedOver.tries()).isEqualTo(new AttemptCounts(2, 0, 0, false, null));
		assertThat(die(handedOver, 140).next()).isEqualTo(at(100));
	}

	@Test
	void whatPassesInAPauseIsNotMadeUpButWhatWasStartedIs() {
		Progress held = stored(this.rules.begin(at(50)).withHeld(true));
		assertThat(this.rules.isDue(held, at(450))).isFalse();
		assertThat(this.rules.resume(held, at(450)).next()).isEqualTo(at(500));
		assertThat(this.rules.resume(held, at(60)).next()).isEqualTo(at(100));
		assertThat(this.delayed.resume(held, at(450)).next()).isEqualTo(at(450));
		Progress cutShort = this.rules.handOver(this.rules.start(this.rules.begin(at(50)), at(100))).withHeld(true);
		Progress repeated = run(this.rules, this.rules.resume(cutShort, at(450)), 450, 451);
		assertThat(repeated.last().due()).isEqualTo(at(100));
		assertThat(repeated.next()).isEqualTo(at(500));
	}

	@Test
	void anOrderIsDueNowAndLeavesTheScheduleAlone() {
		Progress ordered = run(this.rules, stored(this.rules.order(this.rules.begin(at(50)), at(60))), 60, 61);
		assertThat(ordered.last().due()).isEqualTo(at(60));
		assertThat(ordered.next()).isEqualTo(at(100));
		assertThat(this.rules.order(ordered, at(59)).next()).isAfter(at(60));
		assertThat(this.rules.order(ordered, at(150)).next()).isEqualTo(at(100));
	}

	@Test
	void anOrderInAPauseOutlastsADeathButItsRetriesWait() {
		JobRules retrying = new JobRules(this.rules.timetable(), new Retries(1, Duration.ofSeconds(1)), CatchUp.ONCE);
		Progress ordered = die(retrying.order(retrying.begin(at(50)).withHeld(true), at(450)), 460);
		assertThat(ordered.next()).isEqualTo(at(450));
		assertThat(retrying.isDue(ordered, at(460))).isTrue();
		Progress failed = retrying.fail(retrying.start(ordered, at(460)), new Fault(at(461), "down"));
		assertThat(retrying.isDue(failed, at(999))).isFalse();
		assertThat(retrying.isDue(retrying.order(failed, at(461)), at(461))).isTrue();
	}

	@Test
	void afterAClockThatWasAheadAShortIntervalStartsAfreshAndACronWaits() {
		JobRules frequent = delay(3, 0);
		Progress ahead = run(frequent, frequent.begin(at(1800)), 1800, 1801);
		assertThat(frequent.isFromTheFuture(ahead, at(1740))).isTrue();
		assertThat(frequent.isFromTheFuture(ahead, at(1741))).isFalse();
		assertThat(delay(86_400, 0).isFromTheFuture(ahead, at(15))).isFalse();
		assertThat(this.rules.isFromTheFuture(ahead, at(15))).isFalse();
		assertThat(this.rules.isAhead(ahead, at(15))).isTrue();
		assertThat(this.rules.isAhead(ahead, at(1790))).isFalse();
	}

	@Test
	void onlyProgressFromFarAheadIsDistrusted() {
		Progress started = this.rules.start(this.rules.begin(at(9950)), at(10_000));
		for (Progress progress : Set.of(started, this.rules.succeed(started, at(10_000)))) {
			assertThat(this.rules.isFromTheFuture(progress, at(6400))).isFalse();
			assertThat(this.rules.isFromTheFuture(progress, at(6399))).isTrue();
		}
	}

	/** Later releases must go on reading this text. */
	@Test
	void progressHasAStoredFormat() {
		String stored = "next=1970-01-01T00:00:04Z started=1970-01-01T00:00:05.250Z last=1970-01-01T00:00:02Z"
				+ " ended=1970-01-01T00:00:03Z succeeded=1970-01-01T00:00:01Z";
		Progress progress = new Progress(at(4), new Unfinished(at(5).plusMillis(250), AttemptCounts.NONE, false), false,
				new History(new Run(at(2), at(3), 1), at(1), null, null));
		assertThat(ProgressFormat.text(progress)).isEqualTo(stored);
		assertThat(JobNotes.read(Map.of("job/a", stored + " newer=field"), "a")).contains(progress);

		String full = stored + " retried=1 attempts=5 failures=3 deaths=1 running=true retry=1970-01-01T00:00:06Z"
				+ " ordered=true held=true givenUp=1970-01-01T00:00:07Z failed=1970-01-01T00:00:08Z"
				+ " error=no+next%3Dsoon%0A%C3%A9";
		Progress troubled = new Progress(at(4),
				new Unfinished(at(5).plusMillis(250), new AttemptCounts(5, 3, 1, true, at(6)), true), true,
				new History(new Run(at(2), at(3), 2), at(1), new Fault(at(8), "no next=soon\né"), at(7)));
		assertThat(ProgressFormat.text(troubled)).isEqualTo(full);
		assertThat(ProgressFormat.parse(full)).contains(troubled);
	}

	@Test
	void anErrorIsCutBetweenCharacters() {
		assertThat(new Fault(at(0), "x" + "😀".repeat(100_000)).text()).isEqualTo("x" + "😀".repeat(49));
		assertThat(new Fault(at(0), "half \uD83D a pair").text()).isEqualTo("half ? a pair");
	}

	@Test
	void anOrderToRunCountsOnceForEachValue() {
		Orders orders = new Orders(Map.of("run/a", "1", "run/b", "long".repeat(9999), "pause/a", "False", "pause/b", "",
				"stop/a", "true", "run/typo", "1"));
		assertThat(orders.newRun("a", Map.of("run/a", "0"))).contains("1");
		assertThat(orders.newRun("a", Map.of("run/a", "1"))).isEmpty();
		String noted = orders.newRun("b", Map.of()).orElseThrow();
		assertThat(noted).hasSize(36);
		assertThat(orders.newRun("b", Map.of("run/b", noted))).isEmpty();
		assertThat(Stream.of("a", "b", "c").filter(orders::pause)).containsExactly("b");
		assertThat(orders.unknownTo(Set.of("a", "b"))).containsOnly("stop/a", "run/typo");
		assertThat(orders.withdrawn(Map.of("run/a", "1", "run/gone", "1", "job/gone", "?"))).containsOnly("run/gone");
	}

	/** Later releases must go on giving these names. */
	@Test
	void aNameThatNoAnnotationCanHaveIsHashed() {
		assertThat(Orders.pauseKey("billing.send_2")).isEqualTo("pause/billing.send_2");
		assertThat(Orders.runKey("a b")).isEqualTo("run/0cc9cd4d-d26c-3137-b675-a0d819cb9ab0");
		assertThat(Orders.nameOf("n".repeat(63))).hasSize(63);
		assertThat(Orders.nameOf("n".repeat(64))).hasSize(36);
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "=", "next", "next=soon", "last=1970-01-01T00:00:02Z",
			"next=+1000000000-12-31T23:59:59Z", "next=-1000000000-01-01T00:00:00Z",
			"next=1970-01-01T00:00:02Z attempts=-1", "next=1970-01-01T00:00:02Z error=%" })
	void otherTextIsUnreadable(String text) {
		assertThat(ProgressFormat.parse(text)).isEmpty();
	}

	@Test
	void theProgressOfOtherJobsIsKeptForAMonthAndWithinALimit() {
		Instant now = at(0).plus(Duration.ofDays(30)).plusSeconds(10);
		Map<String, String> notes = new HashMap<>(Map.of("job/mine", "next=" + at(1), "job/old", "next=" + at(1),
				"job/unreadable", "?", "another feature's", "?"));
		for (int i = 0; i <= JobNotes.MOST_JOBS; i++) {
			notes.put("job/" + i, "next=" + at(20 + i));
		}
		assertThat(JobNotes.abandoned(notes, Set.of("mine"), now)).containsOnly("job/old", "job/unreadable", "job/0");
		assertThat(JobNotes.abandoned(Map.of("job/old", "next=" + at(1)), Set.of(), now)).containsOnly("job/old");
	}

	private static Progress run(JobRules rules, Progress progress, long from, long to) {
		assertThat(rules.isDue(progress, at(from))).isTrue();
		return rules.succeed(rules.start(progress, at(from)), at(to));
	}

	private Progress die(Progress progress, long foundAt) {
		return stored(this.rules.die(stored(this.rules.start(progress, at(foundAt - 1))), at(foundAt)));
	}

	/** As the next leader reads it. */
	private static Progress stored(Progress progress) {
		return ProgressFormat.parse(ProgressFormat.text(progress)).orElseThrow();
	}

	private static JobRules delay(long seconds, long initially) {
		return new JobRules(new Timetable.FixedDelay(Duration.ofSeconds(seconds), Duration.ofSeconds(initially)),
				Retries.NONE, CatchUp.ONCE);
	}

	private static JobRules each(JobRules rules) {
		return new JobRules(rules.timetable(), rules.retries(), CatchUp.EACH);
	}

	private static JobRules rate(long seconds) {
		return new JobRules(new Timetable.FixedRate(Duration.ofSeconds(seconds), Duration.ZERO), Retries.NONE,
				CatchUp.ONCE);
	}

	private static JobRules every(long seconds, Duration catchUpWithin) {
		return new JobRules(
				new Timetable.Calendar((time) -> at((time.getEpochSecond() / seconds + 1) * seconds), catchUpWithin),
				Retries.NONE, CatchUp.ONCE);
	}

	private static Instant at(long second) {
		return Instant.ofEpochSecond(second);
	}

}
