package io.leaderelection.keyedrecorder;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.leaderelection.KeyedJob;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.Schedule;
import io.leaderelection.Term;

/**
 * A keyed and a fixed job that print their due times. Those are far enough apart that no
 * handover merges two.
 */
public class RecordedDueTimes implements KeyedJob {

	/** Then the key or the fixed job's name, and the due time in seconds. */
	public static final String MARK = "DUE ";

	public static final int KEYS = 30;

	public static final int PERIOD_SECONDS = 10;

	private static final String CRON = "*/" + PERIOD_SECONDS + " * * * * *";

	@Override
	public Map<String, Schedule> schedules() {
		return IntStream.range(0, KEYS)
			.boxed()
			.collect(Collectors.toMap((i) -> "tenant-" + i, (i) -> Schedule.cron(CRON, ZoneOffset.UTC)));
	}

	@Override
	public void run(String key, Instant due, Term term) {
		System.out.println(MARK + key + " " + due.getEpochSecond());
	}

	@LeaderScheduled(name = "fixed", cron = CRON, zone = "UTC")
	public void fixed(Instant due, Term term) {
		run("fixed", due, term);
	}

}
