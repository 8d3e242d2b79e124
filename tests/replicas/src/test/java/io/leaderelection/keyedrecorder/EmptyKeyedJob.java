package io.leaderelection.keyedrecorder;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

import io.leaderelection.KeyedJob;
import io.leaderelection.Schedule;
import io.leaderelection.Term;

/**
 * The benchmark's job, whose runs are only counted. System properties give its keys.
 */
public class EmptyKeyedJob implements KeyedJob {

	private final RunLog log = new RunLog();

	@Override
	public Map<String, Schedule> schedules() {
		Map<String, Schedule> schedules = new HashMap<>();
		Schedule together = Schedule.cron(System.getProperty("keyed.cron"), ZoneOffset.UTC)
			.retries(1, Duration.ofSeconds(5));
		String fifth = Boolean.getBoolean(RunLog.FAILING) ? RunLog.DECLINED : "tenant-";
		IntStream.range(0, Integer.getInteger("keyed.keys"))
			.forEach((i) -> schedules.put(((i % 5 == 0) ? fifth : "tenant-") + i, together));
		IntStream.range(0, Integer.getInteger("keyed.probes"))
			.forEach((i) -> schedules.put(RunLog.PROBE + i, Schedule.every(RunLog.PROBE_PERIOD)));
		return schedules;
	}

	@Override
	public Duration refreshEvery() {
		return Duration.ofSeconds(Integer.getInteger("keyed.refresh", 60));
	}

	@Override
	public void run(String key, Instant due, Term term) {
		this.log.ran(key, due);
	}

}
