package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

import io.leaderelection.Term;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.WallTimer;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import org.jspecify.annotations.Nullable;

/**
 * Gives a job the platform's clock, and threads of its own while it has work.
 */
public final class ThreadWorkers implements Workers {

	private final String name;

	private final JobCode code;

	private final WallTimer timer;

	/** Absent if the timer's own thread does the work. */
	private final @Nullable Executor pool;

	/** Each job has its own, because an interrupt can block. */
	private final WallTimer timeouts;

	private ThreadWorkers(String name, JobCode code, Platform platform, WallTimer timer, @Nullable Executor pool) {
		this.name = name;
		this.code = code;
		this.timer = timer;
		this.pool = pool;
		this.timeouts = platform.wallTimer("timeout-" + name, (failure) -> {
		});
	}

	/** Jobs that share the thread never overlap. */
	public static ThreadWorkers on(WallTimer thread, String name, JobCode code, Platform platform) {
		return new ThreadWorkers(name, code, platform, thread, null);
	}

	public static ThreadWorkers pooled(int threads, String name, JobCode code, Platform platform,
			Consumer<Throwable> onBreakdown) {
		Executor pool = platform.pool("job-" + name, threads);
		return new ThreadWorkers(name, code, platform, platform.wallTimer("alarms-" + name, onBreakdown),
				(action) -> pool.execute(() -> {
					try {
						action.run();
					}
					catch (Throwable ex) {
						onBreakdown.accept(ex);
					}
				}));
	}

	@Override
	public Instant now() {
		return this.timer.now().truncatedTo(ChronoUnit.MILLIS);
	}

	@Override
	public void after(Duration delay, Runnable action) {
		Executor threads = this.pool;
		if (threads != null && delay.isZero()) {
			threads.execute(action);
		}
		else {
			this.timer.after(delay, (threads != null) ? () -> threads.execute(action) : action);
		}
	}

	@Override
	public void rest() {
		this.timer.clear();
	}

	@Override
	public @Nullable WorkPermit admit(TermWork work) {
		return work.admit("the job " + this.name, Urgency.LOSS);
	}

	@Override
	public Runnable interruptAfter(Duration timeout, Runnable first) {
		Thread running = Thread.currentThread();
		AtomicBoolean over = new AtomicBoolean();
		Runnable cancelAlarm = this.timeouts.after(timeout, () -> {
			// Under the lock, so that an interrupt never reaches what follows the run.
			synchronized (over) {
				if (!over.getAndSet(true)) {
					first.run();
					running.interrupt();
				}
			}
		});
		return () -> {
			cancelAlarm.run();
			synchronized (over) {
				if (over.getAndSet(true)) {
					Thread.interrupted();
				}
			}
		};
	}

	@Override
	public void run(Attempt attempt, Term term, Consumer<@Nullable Throwable> ended) {
		Throwable thrown = null;
		try {
			this.code.run(attempt, term);
		}
		catch (Throwable ex) {
			thrown = ex;
		}
		ended.accept(thrown);
		// One attempt's interrupt must not reach the next.
		Thread.interrupted();
	}

}
