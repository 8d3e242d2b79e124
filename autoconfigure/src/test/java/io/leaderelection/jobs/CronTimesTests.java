package io.leaderelection.jobs;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class CronTimesTests {

	@ParameterizedTest(name = "{0}")
	@CsvSource(delimiter = '|',
			textBlock = """
					a skipped time is due at the jump | 0 30 2 * * * | Europe/Paris | 2027-03-27T02:30+01:00 2027-03-28T03:00+02:00 2027-03-29T02:30+02:00
					several skipped times are one | 0 0,30 2,3 * * * | Europe/Paris | 2027-03-28T01:00+01:00 2027-03-28T03:00+02:00 2027-03-28T03:30+02:00
					a skipped midnight | @daily | America/Santiago | 2027-09-04T00:00-04:00 2027-09-05T01:00-03:00 2027-09-06T00:00-03:00
					a repeated time is due once | 0 30 2 * * * | Europe/Paris | 2027-10-30T02:30+02:00 2027-10-31T02:30+02:00 2027-11-01T02:30+01:00
					also seen from the repeated hour | 0 30 2 * * * | Europe/Paris | 2027-10-31T02:10+01:00 2027-11-01T02:30+01:00
					every hour goes on in the repeated one | 0 30 * * * * | Europe/Paris | 2027-10-31T01:30+02:00 2027-10-31T02:30+02:00 2027-10-31T02:30+01:00 2027-10-31T03:30+01:00
					however it is written | 0 30  0-23 * * * | Europe/Paris | 2027-10-31T02:30+02:00 2027-10-31T02:30+01:00
					or as a macro | @hourly | Europe/Paris | 2027-10-31T02:00+02:00 2027-10-31T02:00+01:00
					and over the skipped one | 0 30 * * * * | Europe/Paris | 2027-03-28T01:30+01:00 2027-03-28T03:30+02:00
					a leap day | 0 0 0 29 2 * | UTC | 2028-02-29T00:00Z 2032-02-29T00:00Z
					a month that is too short | 0 0 0 L-28 * * | UTC | 2027-01-31T00:00Z 2027-03-03T00:00Z
					also for every hour | 0 0 * L-28 * * | UTC | 2027-01-31T12:00Z 2027-03-03T00:00Z
					a weekday, seen from before | 0 0 9 1W * * | UTC | 2027-04-29T12:00Z 2027-05-03T09:00Z
					and from the weekend | 0 0 9 1W * * | UTC | 2027-05-02T12:00Z 2027-05-03T09:00Z 2027-06-01T09:00Z
					a weekday stays in its month | 0 0 9 31W * * | UTC | 2027-01-01T00:00Z 2027-01-29T09:00Z 2027-03-31T09:00Z
					a fifth Friday | 0 0 9 ? * fri#5 | UTC | 2027-01-29T09:00Z 2027-04-30T09:00Z
					forty years apart | 0 0 0 29 2 MON | UTC | 2072-02-29T00:00Z 2112-02-29T00:00Z
					a fraction of a second | * * * * * * | UTC | 2028-01-01T00:00:00.999Z 2028-01-01T00:00:01Z
					""")
	void eachTimeFollowsTheOneBefore(String name, String cron, ZoneId zone, String times) {
		CronTimes due = new CronTimes(cron, zone);
		String[] expected = times.split(" ");
		for (int i = 1; i < expected.length; i++) {
			assertThat(due.apply(instant(expected[i - 1]))).isEqualTo(instant(expected[i]));
		}
	}

	private static Instant instant(String text) {
		return OffsetDateTime.parse(text).toInstant();
	}

}
