package io.leaderelection.forwarding;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

import io.leaderelection.election.concurrent.Threads;

/**
 * Ends the wait for a replica that has vanished. A handler may take any time, so there is
 * no time-out. But none outlasts its term by much more than the drain timeout.
 */
final class SilenceWatch implements AutoCloseable {

	private static final long PERIOD_MILLIS = 500;

	private final long patience;

	private final Map<Attempt, Watched> attempts = new ConcurrentHashMap<>();

	private final ScheduledExecutorService timer = Threads.serial("forwarding-watch");

	@SuppressWarnings("FutureReturnValueIgnored") // The executor logs what a task throws.
	SilenceWatch(Duration drainTimeout) {
		this.patience = drainTimeout.plusSeconds(2).toNanos();
		this.timer.scheduleWithFixedDelay(this::check, PERIOD_MILLIS, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
	}

	void add(Attempt attempt, BooleanSupplier stillHolds) {
		this.attempts.put(attempt, new Watched(stillHolds, new AtomicLong(System.nanoTime())));
	}

	void remove(Attempt attempt) {
		this.attempts.remove(attempt);
	}

	private void check() {
		long now = System.nanoTime();
		this.attempts.forEach((attempt, watched) -> {
			if (watched.stillHolds().getAsBoolean()) {
				watched.heldAt().set(now);
			}
			else if (now - watched.heldAt().get() > this.patience) {
				attempt.abandonIfWaiting();
			}
		});
	}

	@Override
	public void close() {
		this.timer.shutdown();
	}

	private record Watched(BooleanSupplier stillHolds, AtomicLong heldAt) {
	}

}
