package io.leaderelection.queue.driver;

import java.time.Duration;
import java.util.List;

import io.leaderelection.queue.rules.FailingKey;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a queue on this replica.
 *
 * @param depth the keys that wait for a worker
 * @param longestWait how long the oldest key has been due without a run that succeeded
 * @param failures how many runs have thrown
 * @param failing the keys whose last run threw
 * @param someFailing those of them that have failed for longest
 * @param keysError why gained keys cannot be listed
 */
public record QueueStatus(int depth, int running, Duration longestWait, long failures, int failing,
		List<FailingKey> someFailing, @Nullable String keysError) {
}
