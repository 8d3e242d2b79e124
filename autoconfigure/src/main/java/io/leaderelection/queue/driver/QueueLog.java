package io.leaderelection.queue.driver;

import java.util.function.LongSupplier;

import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.support.LogText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs a queue's troubles, so that a thousand keys which fail together take one line.
 */
final class QueueLog {

	private static final Logger logger = LoggerFactory.getLogger(QueueLog.class);

	private static final long PAUSE = 5 * Timings.SECOND;

	private final String queue;

	private final LongSupplier clock;

	private long quietUntil = Long.MIN_VALUE;

	private long unlogged;

	QueueLog(String queue, LongSupplier clock) {
		this.queue = queue;
		this.clock = clock;
	}

	void failed(String key, Throwable failure) {
		failedTo("handle the key '" + LogText.of(key) + "'", failure);
	}

	void failedTo(String what, Throwable failure) {
		long others;
		synchronized (this) {
			if (this.clock.getAsLong() < this.quietUntil) {
				this.unlogged++;
				return;
			}
			this.quietUntil = this.clock.getAsLong() + PAUSE;
			others = this.unlogged;
			this.unlogged = 0;
		}
		logger.error("The queue {} failed to {}, which will be tried again{}", this.queue, what,
				(others > 0) ? ". It has had " + others + " other failures since its last such line" : "", failure);
	}

	void leftUnfinished(long keys) {
		logger.warn(
				"The queue {} stops with {} unfinished keys that no longer exist, and could not leave them in the Lease. "
						+ "Only a replica that saw them added will handle them",
				this.queue, keys);
	}

}
