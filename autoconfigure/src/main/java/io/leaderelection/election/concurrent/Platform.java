package io.leaderelection.election.concurrent;

import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * The clock, the threads and the process that an election runs on. Nothing here is shared
 * with the application.
 */
public interface Platform {

	/** Nanoseconds on a monotonic clock. */
	long now();

	/** Runs tasks in order on at most so many threads. */
	Executor pool(String name, int threads);

	/** Runs tasks on as few threads as it takes for none to block another. */
	default Executor elastic(String name) {
		return pool(name, 1);
	}

	/** Runs a task on a thread of its own. */
	void spawn(String name, Runnable task);

	/** As {@link #spawn}, for the application's code, which may want a virtual thread. */
	default void spawnTask(String name, Runnable task) {
		spawn(name, task);
	}

	/** Runs a short task after so many nanoseconds. All share one thread. */
	void after(long delay, Runnable task);

	/** The time of day, as its {@linkplain #wallTimer timers} have it. */
	default Instant wallTime() {
		return Instant.now();
	}

	/**
	 * Makes a timer with a thread of its own.
	 * @param onFailure also hears what an action throws
	 */
	default WallTimer wallTimer(String name, Consumer<Throwable> onFailure) {
		return new JvmWallTimer(name, onFailure);
	}

	/** Prepares to take a loop's turns, from the first wake-up to its end. */
	LoopControl run(Loop loop);

	/** Ends the process at once, with no shutdown hook. */
	void halt(String why);

	interface LoopControl {

		/** Asks for a turn. Never blocks. */
		void wake();

		/** Lets the JVM end although the loop has not. */
		void letJvmExit();

	}

}
