package io.leaderelection.shards.driver;

import io.leaderelection.LeaderTask;
import io.leaderelection.election.scope.NamedTask;
import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.SupervisedTask;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkMonitor;
import org.jspecify.annotations.Nullable;

/**
 * A task that runs in each term of its key's shard, until it is closed.
 */
final class KeyTask {

	private final String key;

	private final LeaderTask task;

	private @Nullable SupervisedTask latest;

	private boolean closed;

	KeyTask(String key, LeaderTask task) {
		this.key = key;
		this.task = task;
	}

	/** Both the grant and the registration call this, and either may come first. */
	synchronized void startIn(Scope scope, WorkMonitor monitor) {
		TermWork work = scope.work();
		if (!this.closed && work != null && work.term().shouldContinue()
				&& (this.latest == null || this.latest.work() != work)) {
			// A key is the application's data, so it cannot be a meter's tag.
			this.latest = scope.start(new NamedTask("keyed", this.key, () -> this.task, monitor), work);
		}
	}

	synchronized void close() {
		this.closed = true;
		if (this.latest != null) {
			this.latest.close();
		}
	}

	String key() {
		return this.key;
	}

}
