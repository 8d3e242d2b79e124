package io.leaderelection.election.scope;

import java.time.Duration;
import java.util.concurrent.TimeoutException;

import io.leaderelection.LeaderTask;
import io.leaderelection.Term;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.WorkMonitor.Kind;
import io.leaderelection.election.support.LogText;
import org.jspecify.annotations.Nullable;

/**
 * One task in one term, through all of its runs.
 */
public final class SupervisedTask {

	private final NamedTask task;

	private final Scope scope;

	private final TermWork work;

	private final TaskSupervisor supervisor;

	private final Term term;

	/** Present if it loads a state, and so must return. */
	private final @Nullable Duration loadTimeout;

	private volatile @Nullable WorkPermit permit;

	private volatile boolean timedOut;

	private volatile boolean returned;

	private volatile boolean restarting;

	private volatile boolean closed;

	private volatile long startedAt;

	SupervisedTask(NamedTask task, Scope scope, TermWork work, TaskSupervisor supervisor,
			@Nullable Duration loadTimeout) {
		this.loadTimeout = loadTimeout;
		this.task = task;
		this.scope = scope;
		this.work = work;
		this.supervisor = supervisor;
		this.term = (task.key() != null) ? new UntilClosed() : work.term();
	}

	/** Runs it once, on this thread. */
	void run() {
		WorkPermit admitted = isLoad() ? this.work.admitLoad("the loading of " + this.task.name())
				: this.work.admit("the task " + this.task.name(), Urgency.DRAIN);
		if (admitted == null) {
			return;
		}
		try (admitted) {
			LeaderTask code = begin(admitted);
			if (!this.closed) {
				observe(code);
			}
			this.returned = true;
		}
		catch (Throwable ex) {
			failed(ex);
		}
	}

	/** Notes that a run was admitted, and gives its code. */
	public LeaderTask begin(WorkPermit admitted) {
		admitted.markAsTask();
		admitted.setKey(this.task.key());
		this.permit = admitted;
		if (this.loadTimeout != null) {
			this.supervisor.limit(this, admitted, this.loadTimeout.toNanos());
		}
		LeaderTask code = this.task.lookUp().get();
		this.restarting = code instanceof RestartingTask;
		return RestartingTask.unwrap(code);
	}

	private void observe(LeaderTask code) throws Exception {
		try (WorkMonitor.Run run = this.task.monitor().start(Kind.TASK, this.task.name())) {
			try {
				code.run(this.term);
			}
			catch (Exception | Error ex) {
				if (this.term.shouldContinue() || !(ex instanceof InterruptedException)) {
					run.failed(ex);
				}
				throw ex;
			}
		}
	}

	/** Called once the run's permit is closed, or if it could not be started. */
	public void failed(Throwable failure) {
		this.supervisor.failed(this, this.timedOut ? timeoutFailure().initCause(failure) : failure);
	}

	public boolean isLoad() {
		return this.loadTimeout != null;
	}

	/** Whether it is a load that has succeeded, so that its failures are behind it. */
	boolean hasLoaded() {
		return isLoad() && this.returned;
	}

	void timeOut(WorkPermit run) {
		this.timedOut = true;
		run.stop(Urgency.DRAIN);
	}

	TimeoutException timeoutFailure() {
		return new TimeoutException("The state was not loaded within its timeout, " + this.loadTimeout);
	}

	/** Whether the failure is the task's own affair, and costs its scope nothing. */
	boolean restartsAfter(Throwable failure) {
		return this.restarting && failure instanceof Exception && !(failure instanceof InterruptedException);
	}

	/** Stops a keyed task for good, without waiting for it. */
	public void close() {
		this.closed = true;
		WorkPermit running = this.permit;
		if (running != null) {
			running.stop(Urgency.DRAIN);
		}
	}

	void starting(long now) {
		this.startedAt = now;
		this.timedOut = false;
	}

	long startedAt() {
		return this.startedAt;
	}

	public NamedTask task() {
		return this.task;
	}

	public Scope scope() {
		return this.scope;
	}

	public TermWork work() {
		return this.work;
	}

	/** What the task is given, which may tell it to stop before its scope's term does. */
	public Term term() {
		return this.term;
	}

	@Override
	public String toString() {
		String key = this.task.key();
		return ((key != null) ? "for the key '" + LogText.of(key) + "'" : this.task.name()) + this.scope.ofShard();
	}

	private final class UntilClosed extends TermView {

		UntilClosed() {
			super(SupervisedTask.this.work);
		}

		@Override
		public boolean shouldContinue() {
			return !SupervisedTask.this.closed && this.term.shouldContinue();
		}

	}

}
