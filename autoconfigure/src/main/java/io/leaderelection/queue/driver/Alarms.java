package io.leaderelection.queue.driver;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

import io.leaderelection.election.concurrent.WallTimer;

/**
 * At most one alarm for each key, the earliest.
 */
final class Alarms {

	private final WallTimer timer;

	private final Consumer<String> action;

	private final Map<String, Alarm> pending = new HashMap<>();

	Alarms(WallTimer timer, Consumer<String> action) {
		this.timer = timer;
		this.action = action;
	}

	synchronized void set(String key, Duration delay) {
		Instant at = this.timer.now().plus(delay);
		Alarm other = this.pending.get(key);
		if (other == null || at.isBefore(other.at())) {
			cancel(key);
			this.pending.put(key, new Alarm(at, this.timer.after(delay, () -> ring(key, at))));
		}
	}

	synchronized void cancel(String key) {
		Alarm alarm = this.pending.remove(key);
		if (alarm != null) {
			alarm.cancel().run();
		}
	}

	private void ring(String key, Instant at) {
		synchronized (this) {
			this.pending.computeIfPresent(key, (same, alarm) -> alarm.at().equals(at) ? null : alarm);
		}
		this.action.accept(key);
	}

	private record Alarm(Instant at, Runnable cancel) {
	}

}
