package io.leaderelection.election.scope;

import io.leaderelection.LeaderTask;
import io.leaderelection.Term;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Marks a task that its {@link TaskSupervisor} runs again after a failure.
 */
public final class RestartingTask implements LeaderTask {

	private static final long WAIT_WITHOUT_ELECTION_MILLIS = 100;

	private static final Logger logger = LoggerFactory.getLogger(RestartingTask.class);

	private final LeaderTask task;

	public RestartingTask(LeaderTask task) {
		this.task = unwrap(task);
	}

	/** The task that does the work. */
	public static LeaderTask unwrap(LeaderTask task) {
		return (task instanceof RestartingTask restarting) ? restarting.task : task;
	}

	/** For a direct call, as from a unit test. The election brings its own supervisor. */
	@Override
	public void run(Term term) throws Exception {
		do {
			try {
				this.task.run(term);
				return;
			}
			catch (Exception ex) {
				if (ex instanceof InterruptedException || !term.shouldContinue()) {
					throw ex;
				}
				logger.error("The task {} failed, and restarts", this.task.getClass().getName(), ex);
			}
			Thread.sleep(WAIT_WITHOUT_ELECTION_MILLIS);
		}
		while (term.shouldContinue());
	}

}
