package io.leaderelection.keyedrecorder;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Prints what the benchmark measures of a scheduler's runs. It needs only the JDK, so a
 * peer can use it.
 */
public final class RunLog {

	/**
	 * Then a due time, how many more of its runs have ended here, and when the last did.
	 */
	public static final String BURST = "BURST ";

	/** Then a due time, and by how many microseconds its run was late. */
	public static final String LATE = "LATE ";

	/** Begins the keys whose lateness is measured. */
	public static final String PROBE = "probe-";

	/** Begins the keys whose runs throw. */
	public static final String DECLINED = "declined-";

	/** The system property that makes a fifth of the starter's keys such. */
	public static final String FAILING = "keyed.failing";

	public static final int PROBES = 200;

	public static final Duration PROBE_PERIOD = Duration.ofSeconds(10);

	private final Map<Instant, Burst> bursts = new ConcurrentHashMap<>();

	public RunLog() {
		new Timer(true).schedule(new TimerTask() {

			@Override
			public void run() {
				RunLog.this.bursts.forEach((due, burst) -> burst.print(due));
			}

		}, 0, 500);
	}

	public void ran(String key, Instant due) {
		if (key.startsWith(DECLINED)) {
			throw new IllegalStateException("Declined");
		}
		if (key.startsWith(PROBE)) {
			long late = ChronoUnit.MICROS.between(due, Instant.now());
			System.out.println(LATE + due.toEpochMilli() + " " + late);
		}
		else {
			this.bursts.computeIfAbsent(due, (first) -> new Burst()).add();
		}
	}

	private static final class Burst {

		private long runs;

		private long printed;

		private long lastAt;

		synchronized void add() {
			this.runs++;
			this.lastAt = System.currentTimeMillis();
		}

		synchronized void print(Instant due) {
			if (this.runs > this.printed) {
				System.out.println(BURST + due.toEpochMilli() + " " + (this.runs - this.printed) + " " + this.lastAt);
				this.printed = this.runs;
			}
		}

	}

}
