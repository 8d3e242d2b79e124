package io.leaderelection.benchmark;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.leaderelection.KeyedJob;
import io.leaderelection.Schedule;
import io.leaderelection.Term;
import io.leaderelection.autoconfigure.LeaderElectionAutoConfiguration;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;

/**
 * An application for any release with keyed jobs. It prints the milliseconds from the
 * return of {@code schedules()} to the first run, of a key that is always due.
 */
public final class ManyCrons implements KeyedJob {

	static final String MARK = "Loaded in ms: ";

	private static final int ZONES = 400;

	/** Daily, on weekdays, weekly, monthly, quarterly and yearly. */
	private static final List<String> DAYS = List.of("* * *", "* * MON-FRI", "* * SUN", "1,15 * *", "L * *", "10 1/3 *",
			"24 12 *");

	private volatile long answeredAt;

	public static void main(String[] args) throws InterruptedException {
		new SpringApplicationBuilder(ManyCrons.class, LeaderElectionAutoConfiguration.class)
			.web(WebApplicationType.NONE)
			.run("--leader-election.enabled=false");
		Thread.currentThread().join();
	}

	@Override
	public Map<String, Schedule> schedules() {
		List<ZoneId> zones = ZoneId.getAvailableZoneIds().stream().sorted().limit(ZONES).map(ZoneId::of).toList();
		Map<String, Schedule> schedules = new HashMap<>();
		for (int i = 0, crons = Integer.getInteger("crons"); i < crons; i++) {
			// No two are the same, since a day's seconds are no multiple of seven.
			String cron = i % 60 + " " + i / 60 % 60 + " " + i / 3600 % 24 + " " + DAYS.get(i % DAYS.size());
			schedules.put("tenant" + i, Schedule.cron(cron, zones.get(i % ZONES)));
		}
		schedules.put("probe", Schedule.every(Duration.ofMillis(1)));
		this.answeredAt = System.nanoTime();
		return schedules;
	}

	@Override
	public Duration refreshEvery() {
		return Duration.ofDays(365);
	}

	@Override
	public synchronized void run(String key, Instant due, Term term) {
		if (this.answeredAt != 0) {
			System.out.println(MARK + Duration.ofNanos(System.nanoTime() - this.answeredAt).toMillis());
			this.answeredAt = 0;
		}
	}

}
