package io.leaderelection.jobs;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

import io.leaderelection.Schedule;
import io.leaderelection.jobs.rules.keyed.Key;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.KeyRules;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

class KeyTableTests {

	private final List<Throwable> problems = new ArrayList<>();

	@Test
	void keysThatCannotBeUsedAreReportedOnceAndKeepTheirPlace() {
		Map<String, Schedule> schedules = new LinkedHashMap<>();
		schedules.put("never", Schedule.cron("0 0 0 30 2 *", ZoneOffset.UTC));
		schedules.put("none", null);
		schedules.put("sound", Schedule.cron("@daily", ZoneOffset.UTC));
		schedules.put("another's", Schedule.cron("nonsense", ZoneOffset.UTC));
		List<Key> keys = new KeyTable().read(schedules, (position) -> position != KeyRange.positionOf("another's"),
				this.problems::add);
		assertThat(keys).extracting(Key::text, (key) -> key.rules() != null)
			.containsExactlyInAnyOrder(tuple("never", false), tuple("none", false), tuple("sound", true));
		assertThat(this.problems).singleElement().asString().contains("'never'", "never due", "1 more");
	}

	@Test
	void keysOfOneExpressionGetTheirTimesInAnyOrderOfAsking() {
		KeyRules.DueTimes times = new KeyTable()
			.read(Map.of("acme", Schedule.cron("0 * * * * *", ZoneOffset.UTC)), (position) -> true, this.problems::add)
			.get(0)
			.rules()
			.times();
		assertThat(LongStream.of(61_000, 119_999, 120_000, 59_999, 60_000).map((time) -> times.after(0, time)))
			.containsExactly(120_000L, 120_000L, 180_000L, 60_000L, 120_000L);
	}

	@Test
	void expressionsThatAreReadTogetherKeepTheirOwnTimes() {
		Map<String, Schedule> schedules = new LinkedHashMap<>();
		for (String cron : List.of("2/7 * * * * *", "0 2/7 * * * *", "0 0 2/7 * * *", "0 0 0 2/7 * *",
				"0 0 0 1 2/7 *")) {
			schedules.put(cron, Schedule.cron(cron, ZoneOffset.UTC));
		}
		Instant from = Instant.parse("2030-09-30T23:58:58Z");
		assertThat(new KeyTable().read(schedules, (position) -> true, this.problems::add)).hasSize(5)
			.allSatisfy((key) -> assertThat(key.rules().times().after(0, from.toEpochMilli()))
				.isEqualTo(new CronTimes(key.text(), ZoneOffset.UTC).apply(from).toEpochMilli()));
	}

	@Test
	void tooManyKeysAreRefused() {
		Map<String, Schedule> tooMany = new HashMap<>() {

			@Override
			public int size() {
				return KeyTable.MOST_KEYS + 1;
			}

		};
		assertThatIllegalStateException()
			.isThrownBy(() -> new KeyTable().read(tooMany, (position) -> true, this.problems::add))
			.withMessageContaining("a job can have 2000000");
	}

}
