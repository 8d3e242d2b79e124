package io.leaderelection.runtime;

import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.LeaderTask;
import io.leaderelection.election.Timings;

/**
 * Runs the {@link LeaderTask}s of a term, and works out the back-off when one fails.
 */
final class TaskRunner {

	private static final Logger logger = LoggerFactory.getLogger(TaskRunner.class);

	private static final long LONGEST_BACK_OFF = 60 * Timings.SECOND;

	private final List<LeaderTask> tasks;

	private final long firstBackOff;

	private final LongSupplier clock;

	private final ThreadFactory threads = Threads.named("task");

	private long backOff;

	TaskRunner(List<LeaderTask> tasks, Timings timings, LongSupplier clock) {
		this.tasks = tasks;
		this.firstBackOff = timings.headStart();
		this.clock = clock;
	}

	void start(TermWork work, LongConsumer stepDown) {
		for (LeaderTask task : this.tasks) {
			this.threads.newThread(() -> run(task, work, stepDown)).start();
		}
	}

	private void run(LeaderTask task, TermWork work, LongConsumer stepDown) {
		TermWork.Job job = work.admitTask();
		if (job == null) {
			return;
		}
		long startedAt = this.clock.getAsLong();
		try (job) {
			task.run(work.term());
		}
		catch (Throwable ex) {
			if (work.isOpen()) {
				long wait = nextBackOff(this.clock.getAsLong() - startedAt);
				stepDown.accept(wait);
				logger.error("Leader task {} failed; this replica stands again in {} ms", task.getClass().getName(),
						TimeUnit.NANOSECONDS.toMillis(wait), ex);
			}
			else if (!(ex instanceof InterruptedException)) {
				logger.warn("Leader task {} threw while stopping", task.getClass().getName(), ex);
			}
		}
	}

	private synchronized long nextBackOff(long ranFor) {
		long doubled = (ranFor > LONGEST_BACK_OFF) ? 0 : Math.min(2 * this.backOff, LONGEST_BACK_OFF);
		this.backOff = Math.max(this.firstBackOff, doubled);
		return this.backOff;
	}

}
