package io.leaderelection.election.concurrent;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A real thread, and the real wall clock.
 */
final class JvmWallTimer implements WallTimer {

	private final ScheduledThreadPoolExecutor thread;

	JvmWallTimer(String name, Consumer<Throwable> onFailure) {
		this.thread = Threads.serial(name, onFailure);
		this.thread.setRemoveOnCancelPolicy(true);
	}

	@Override
	public Instant now() {
		return Instant.now();
	}

	@Override
	public Runnable after(Duration delay, Runnable action) {
		Future<?> waiting = this.thread.schedule(action, delay.toNanos(), TimeUnit.NANOSECONDS);
		return () -> waiting.cancel(false);
	}

	@Override
	public void clear() {
		this.thread.getQueue().clear();
	}

}
