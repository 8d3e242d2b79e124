package io.leaderelection.election.scope;

import java.util.LinkedHashMap;
import java.util.Map;

import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.support.LogText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Logs the first few failures of tasks in full, and sums up the rest, so that a thousand
 * keys which fail together take a few lines.
 */
final class TaskLog {

	private static final Logger logger = LoggerFactory.getLogger(TaskLog.class);

	private static final int MOST_LINES = 5;

	private static final int MOST_NAMES = 10;

	private static final long PERIOD_SECONDS = 20;

	private final Platform platform;

	private final Map<String, String> unlogged = new LinkedHashMap<>();

	private int failures;

	TaskLog(Platform platform) {
		this.platform = platform;
	}

	void failed(SupervisedTask task, Level level, String what, Throwable failure) {
		if (hasRoom(task, failure)) {
			logger.atLevel(level).setCause(failure).log("Leader task {} {}", task, what);
		}
	}

	private synchronized boolean hasRoom(SupervisedTask task, Throwable failure) {
		if (this.failures++ == 0) {
			this.platform.after(PERIOD_SECONDS * Timings.SECOND, this::summarize);
		}
		if (this.failures > MOST_LINES && this.unlogged.size() < MOST_NAMES) {
			this.unlogged.put(task.toString(), LogText.of(failure.toString()));
		}
		return this.failures <= MOST_LINES;
	}

	private synchronized void summarize() {
		if (this.failures > MOST_LINES) {
			logger.error("{} more runs of leader tasks threw in the last {} s, among them: {}",
					this.failures - MOST_LINES, PERIOD_SECONDS, this.unlogged);
		}
		this.failures = 0;
		this.unlogged.clear();
	}

}
