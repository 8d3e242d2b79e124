package io.leaderelection.benchmark;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

import io.leaderelection.harness.Waits;

/**
 * Lets the parts whose processes must idle for a while share the wait.
 */
final class Later {

	private static final Deque<Runnable> PENDING = new ArrayDeque<>();

	private Later() {
	}

	static void after(Duration atLeast, Runnable rest) {
		Instant due = Instant.now().plus(atLeast);
		PENDING.push(() -> {
			Duration left = Duration.between(Instant.now(), due);
			Waits.pause(left.isNegative() ? Duration.ZERO : left);
			rest.run();
		});
	}

	/** The last part ends first, so that its processes disturb no earlier one. */
	static void finish() {
		while (!PENDING.isEmpty()) {
			PENDING.pop().run();
		}
	}

}
