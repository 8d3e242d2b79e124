package io.leaderelection.recorder;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Writes the lines that the harness's ledger reads. It needs only the JDK, so any
 * candidate can use it.
 */
public final class Recorder {

	public static final String MARK = "@@ ";

	private Recorder() {
	}

	public static void record(String what, String identity, long token, long time) {
		System.out.println(MARK + what + " " + identity + " " + token + " " + time);
	}

	/**
	 * Reports work for as long as a candidate believes that it leads. The time is read
	 * first, so that a pause cannot date a belief later than it was held.
	 */
	public static void work(String identity, long token, BooleanSupplier leads) {
		for (long time = System.nanoTime(); leads.getAsBoolean(); time = System.nanoTime()) {
			record("work", identity, token, time);
			LockSupport.parkNanos(Long.getLong("recorder.period", 10_000_000));
		}
	}

}
