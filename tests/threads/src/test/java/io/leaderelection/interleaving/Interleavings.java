package io.leaderelection.interleaving;

import java.util.concurrent.atomic.AtomicReference;

import org.jetbrains.lincheck.Lincheck;

/**
 * Runs a story under Lincheck, which switches threads at shared reads and writes. It
 * tries the orders with the fewest switches first, and the same ones in every run.
 */
public final class Interleavings {

	private static final int ORDERS = Integer.getInteger("interleavings", 300);

	private Interleavings() {
	}

	public static void explore(Runnable story) {
		Lincheck.runConcurrentTest(ORDERS, story);
	}

	/** Runs one action on this thread and one on another, and waits for both. */
	public static void race(Runnable here, Runnable elsewhere) {
		AtomicReference<Throwable> failure = new AtomicReference<>();
		Thread other = new Thread(() -> {
			try {
				elsewhere.run();
			}
			catch (Throwable ex) {
				failure.set(ex);
			}
		});
		other.start();
		// This read lets the other go first. Lincheck does not switch at every atomic
		// call.
		if (failure.get() == null) {
			here.run();
		}
		join(other);
		if (failure.get() != null) {
			throw new AssertionError(failure.get());
		}
	}

	/** Keeps this thread's interrupt for the story to look at. */
	private static void join(Thread other) {
		try {
			other.join();
		}
		catch (InterruptedException ex) {
			join(other);
			Thread.currentThread().interrupt();
		}
	}

	/** Not AssertJ, whose own reads and writes would be explored too. */
	public static void require(boolean invariant, String violation) {
		if (!invariant) {
			throw new AssertionError(violation);
		}
	}

}
