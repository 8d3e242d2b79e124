package io.leaderelection.keyedrecorder;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.leaderelection.KeyedJob;
import io.leaderelection.Schedule;
import io.leaderelection.Term;

/**
 * Tenants that are due together, of which some are declined for a while. It prints each
 * attempt once that has ended. System properties describe the tenants.
 */
public class BilledKeyedJob implements KeyedJob {

	public static final String MARK = "BILLED ";

	@Override
	public Map<String, Schedule> schedules() {
		Schedule schedule = Schedule.cron(System.getProperty("billed.cron"), ZoneOffset.UTC)
			.retries(20, Duration.ofSeconds(Integer.getInteger("billed.retry")));
		return IntStream.range(0, Integer.getInteger("billed.keys"))
			.boxed()
			.collect(Collectors.toMap(String::valueOf, (i) -> schedule));
	}

	@Override
	public int concurrency() {
		return 16;
	}

	@Override
	public void run(String key, Instant due, Term term) throws InterruptedException {
		long from = System.currentTimeMillis();
		if (Boolean.getBoolean("billed.works")) {
			// From 5 to 500 ms, and most are short.
			Thread.sleep((long) (5 * Math.pow(100, ThreadLocalRandom.current().nextDouble())));
		}
		boolean declined = Integer.parseInt(key) % Integer.getInteger("billed.declined") == 0
				&& from < Long.getLong("billed.until");
		System.out.println(MARK + key + " " + due.toEpochMilli() + " " + from + " " + System.currentTimeMillis() + " "
				+ (declined ? 0 : 1));
		if (declined) {
			throw new IllegalStateException("Declined");
		}
	}

}
