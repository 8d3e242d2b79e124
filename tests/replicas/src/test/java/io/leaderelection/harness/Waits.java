package io.leaderelection.harness;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;

import org.awaitility.core.ConditionFactory;

import org.springframework.util.function.ThrowingSupplier;

/**
 * Waiting, without checked exceptions. The limits are generous: they end a broken test
 * and time nothing.
 */
public final class Waits {

	private Waits() {
	}

	public static ConditionFactory await(String what) {
		return org.awaitility.Awaitility.await(what)
			.atMost(Duration.ofSeconds(120))
			.pollDelay(Duration.ZERO)
			.pollInterval(Duration.ofMillis(50))
			.dontCatchUncaughtExceptions();
	}

	public static <T> T present(String what, Callable<Optional<T>> lookup) {
		return await(what).until(lookup, Optional::isPresent).orElseThrow();
	}

	/** For the length of a fault or a random phase, never for a result. */
	public static void pause(Duration length) {
		run(() -> Thread.sleep(length.toMillis()));
	}

	public static <T> T get(ThrowingSupplier<T> supplier) {
		return supplier.get();
	}

	public static void run(Action action) {
		get(() -> {
			action.run();
			return null;
		});
	}

	public static void inBackground(Action action) {
		Thread thread = new Thread(() -> run(action));
		thread.setDaemon(true);
		thread.start();
	}

	public interface Action {

		void run() throws Exception;

	}

}
