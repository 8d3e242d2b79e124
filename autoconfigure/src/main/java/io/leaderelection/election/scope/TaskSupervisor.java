package io.leaderelection.election.scope;

import java.time.Instant;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.rules.BackOff;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.WorkMonitor.Incident;
import io.leaderelection.election.scope.WorkMonitor.Kind;
import io.leaderelection.election.support.LogText;
import org.slf4j.event.Level;

/**
 * Starts the tasks of all scopes, and decides what follows when one fails. A shard's task
 * is restarted alone, and the rules for shards say whether the shard moves. The leader's
 * costs the term, unless it is {@linkplain RestartingTask restarting}.
 */
public final class TaskSupervisor {

	/** So that a task is back soon after whatever it was missing. */
	private static final long LONGEST_WAIT = 8 * Timings.SECOND;

	private static final long LONGEST_PROOF = 60 * Timings.SECOND;

	private final Timings timings;

	private final Platform platform;

	private final Consumer<SupervisedTask> launcher;

	private final TaskLog log;

	private final BackOff standingBack;

	/** By the task as it was declared, since the leader's fails in term after term. */
	private final Map<NamedTask, TaskFailure> failures = Collections.synchronizedMap(new IdentityHashMap<>());

	/**
	 * Creates the supervisor for one start of an election.
	 * @param launcher begins one run, or throws
	 */
	public TaskSupervisor(Timings timings, Platform platform, Consumer<SupervisedTask> launcher) {
		this.timings = timings;
		this.platform = platform;
		this.launcher = launcher;
		this.log = new TaskLog(platform);
		this.standingBack = new BackOff(timings.headStart(), Math.max(LONGEST_WAIT, timings.headStart()));
	}

	/** Gives each run a thread of its own. */
	public static Consumer<SupervisedTask> onThreads(Platform platform) {
		return (task) -> platform.spawnTask(
				"task-" + task.task().name() + (task.scope().isLeader() ? "" : "-shard-" + task.scope().shard()),
				task::run);
	}

	/** Never on the caller's thread, since a thousand threads take long to make. */
	void start(SupervisedTask task, long delay) {
		this.platform.after(delay, () -> {
			if (!task.term().shouldContinue()) {
				return;
			}
			task.starting(this.platform.now());
			try {
				if (delay > 0) {
					task.task().monitor().count(Incident.RESTART, Kind.TASK, task.task().name());
				}
				this.launcher.accept(task);
			}
			catch (RuntimeException | OutOfMemoryError ex) {
				failed(task, ex);
			}
		});
	}

	/** Interrupts one run of a load, if it is still going after so long. */
	void limit(SupervisedTask load, WorkPermit run, long timeout) {
		whileRunning(load, run, timeout, () -> {
			load.timeOut(run);
			whileRunning(load, run, this.timings.retryPeriod(), () -> {
				this.log.failed(load, Level.ERROR, "ignores its interrupt, so its shard does no work",
						load.timeoutFailure());
				keepReporting(load, run);
			});
		});
	}

	/**
	 * A load that will not stop cannot be restarted. Nor is its shard asked to move,
	 * since an overdue drain would cost the whole replica.
	 */
	private void keepReporting(SupervisedTask load, WorkPermit run) {
		long now = this.platform.now();
		long proof = 2 * LONGEST_WAIT;
		load.scope().owner().taskFailed(load.scope(), load.work().term(), false, now, proof);
		TaskFailure last = this.failures.get(load.task());
		Instant at = Instant.now();
		remember(new TaskFailure(load, load.timeoutFailure() + ", and its load ignores the interrupt", at,
				(last != null) ? last.inARow() : 1, Optional.of(at.plusNanos(LONGEST_WAIT)), now + proof), now);
		whileRunning(load, run, LONGEST_WAIT, () -> keepReporting(load, run));
	}

	private void whileRunning(SupervisedTask task, WorkPermit run, long delay, Runnable action) {
		this.platform.after(delay, () -> {
			if (!run.hasEnded() && task.term().shouldContinue()) {
				action.run();
			}
		});
	}

	void failed(SupervisedTask task, Throwable failure) {
		if (!task.term().shouldContinue()) {
			if (!(failure instanceof InterruptedException)) {
				this.log.failed(task, Level.WARN, "threw while stopping", failure);
			}
			return;
		}
		Scope scope = task.scope();
		long now = this.platform.now();
		long ranFor = now - task.startedAt();
		TaskFailure last = this.failures.get(task.task());
		int inARow = (last != null && now < last.until()) ? last.inARow() + 1 : 1;
		// A task that takes long to fail, as by a time-out, takes long to prove sound.
		long proof = Math.max(this.timings.headStart(),
				task.isLoad() ? 2 * ranFor : Math.min(2 * ranFor, LONGEST_PROOF));
		boolean stepsDown = scope.isLeader() && !task.restartsAfter(failure);
		long wait = stepsDown ? this.standingBack.next(ranFor) : restartWait(inARow);
		if (stepsDown) {
			scope.stepDown(task.work().term(), wait, "a leader task failed");
		}
		else if (!task.restartsAfter(failure)) {
			scope.owner().taskFailed(scope, task.work().term(), inARow > 1, now + wait, proof);
		}
		Instant at = Instant.now();
		remember(new TaskFailure(task, LogText.of(failure.toString()), at, inARow,
				stepsDown ? Optional.empty() : Optional.of(at.plusNanos(wait)), now + wait + proof), now);
		this.log.failed(task, Level.ERROR, "failed; " + (stepsDown ? "this replica stands again" : "it restarts")
				+ " in " + TimeUnit.NANOSECONDS.toMillis(wait) + " ms", failure);
		if (!stepsDown) {
			start(task, wait);
		}
	}

	private long restartWait(int inARow) {
		return (long) Math.min(Math.scalb((double) this.timings.retryPeriod(), inARow - 1), LONGEST_WAIT);
	}

	private void remember(TaskFailure failure, long now) {
		NamedTask task = failure.task().task();
		this.failures.put(task, failure);
		this.platform.after(failure.until() - now,
				() -> this.failures.compute(task, (key, latest) -> failure.equals(latest) ? null : latest));
	}

	/**
	 * Tells from now on whether an unloader may be called again after a wait. Half of the
	 * drain timeout is left, so that a broken one does not take liveness down.
	 */
	LongPredicate timeToUnload() {
		long end = this.platform.now() + this.timings.drainTimeout() / 2;
		return (wait) -> this.platform.now() + wait < end;
	}

	/** The tasks that have failed here, and have not run well since. */
	public List<TaskFailure> failures() {
		return List.copyOf(this.failures.values()).stream().filter(TaskFailure::isCurrent).toList();
	}

}
