package io.leaderelection.election.concurrent;

import java.time.Duration;
import java.time.Instant;

/**
 * The wall clock, and one thread that waits by it. Schedules go by this, and Leases never
 * do.
 */
public interface WallTimer {

	Instant now();

	/**
	 * Does something later, on this timer's thread.
	 * @return what cancels it, unless it has begun
	 */
	Runnable after(Duration delay, Runnable action);

	/** Drops what has not begun. */
	void clear();

}
