package io.leaderelection.keyedrecorder;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.leaderelection.KeyedJob;
import io.leaderelection.Schedule;
import io.leaderelection.Term;

/**
 * A keyed job that prints each run once it has ended.
 */
public class RecordedKeyedJob implements KeyedJob {

	public static final String MARK = "KEYED ";

	public static final int KEYS = 200;

	public static final Duration PERIOD = Duration.ofSeconds(2);

	@Override
	public Map<String, Schedule> schedules() {
		// Half are due together, and half are spread out.
		return IntStream.range(0, KEYS)
			.boxed()
			.collect(Collectors.toMap((i) -> "tenant-" + i, (i) -> (i % 2 == 0) ? Schedule.every(PERIOD)
					: Schedule.cron("*/" + PERIOD.toSeconds() + " * * * * *", ZoneOffset.UTC)));
	}

	@Override
	public void run(String key, Instant due, Term term) throws InterruptedException {
		long startedAt = System.currentTimeMillis();
		long from = System.nanoTime();
		Thread.sleep(20);
		System.out
			.println(MARK + key + " " + due.toEpochMilli() + " " + startedAt + " " + from + " " + System.nanoTime());
	}

}
