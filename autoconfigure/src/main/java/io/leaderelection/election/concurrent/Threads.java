package io.leaderelection.election.concurrent;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Named daemon executors that hold no thread while idle, and so need no shutdown. What a
 * task throws is logged.
 */
public final class Threads {

	private static final Logger logger = LoggerFactory.getLogger(Threads.class);

	private static final long IDLE_SECONDS = 10;

	private Threads() {
	}

	public static ScheduledThreadPoolExecutor serial(String name) {
		return serial(name, (ex) -> {
		});
	}

	/**
	 * One thread, for a part that the election depends on.
	 * @param onFailure also hears what a task throws
	 */
	public static ScheduledThreadPoolExecutor serial(String name, Consumer<Throwable> onFailure) {
		return idling(new ScheduledThreadPoolExecutor(1, named(name)) {

			// A scheduled executor keeps a failure in a future, where nobody would look.
			@Override
			protected void afterExecute(Runnable task, @Nullable Throwable unused) {
				Future<?> outcome = (Future<?>) task;
				try {
					if (outcome.isDone() && !outcome.isCancelled()) {
						outcome.get();
					}
				}
				catch (ExecutionException | InterruptedException ex) {
					Throwable cause = Objects.requireNonNullElse(ex.getCause(), ex);
					onFailure.accept(cause);
					report(Thread.currentThread(), cause);
				}
			}

		});
	}

	static Executor bounded(int threads, ThreadFactory factory) {
		return idling(
				new ThreadPoolExecutor(threads, threads, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), factory));
	}

	private static <T extends ThreadPoolExecutor> T idling(T executor) {
		executor.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
		executor.allowCoreThreadTimeOut(true);
		return executor;
	}

	public static ThreadPoolExecutor parallel(String name) {
		return new ThreadPoolExecutor(0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(),
				named(name));
	}

	/**
	 * Waits until a serial executor has done what is due now, and says whether it has.
	 */
	public static boolean flush(Executor executor, Duration limit) {
		CountDownLatch flushed = new CountDownLatch(1);
		executor.execute(flushed::countDown);
		try {
			return flushed.await(limit.toNanos(), TimeUnit.NANOSECONDS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return false;
		}
	}

	/**
	 * Waits for a condition, and says whether it came. An interrupt is kept for later: a
	 * drain interrupts threads that may be the ones waiting for it.
	 */
	public static boolean await(BooleanSupplier condition, Duration limit) {
		long deadline = System.nanoTime() + limit.toNanos();
		boolean interrupted = false;
		boolean met = condition.getAsBoolean();
		for (long rest = 250_000; !met
				&& deadline - System.nanoTime() > 0; rest = Math.min(2 * rest, Timings.SECOND / 40)) {
			interrupted |= Thread.interrupted();
			LockSupport.parkNanos(rest);
			met = condition.getAsBoolean();
		}
		if (interrupted) {
			Thread.currentThread().interrupt();
		}
		return met;
	}

	/** Acts on a result when it comes, and logs what a future would keep to itself. */
	@SuppressWarnings("FutureReturnValueIgnored")
	public static <T> void then(CompletableFuture<T> future, Consumer<? super T> action) {
		future.thenAccept(action).exceptionally((failure) -> {
			report(Thread.currentThread(), failure);
			return null;
		});
	}

	public static ThreadFactory named(String name) {
		return named(name, Thread.currentThread().getContextClassLoader());
	}

	// A thread may be created from any other. It takes neither that one's class loader
	// nor its thread locals, whose copying runs the application's code.
	static ThreadFactory named(String name, ClassLoader classLoader) {
		String threadName = "leader-election-" + name;
		return (runnable) -> {
			Thread thread = new Thread(null, runnable, threadName, 0, false);
			thread.setContextClassLoader(classLoader);
			thread.setUncaughtExceptionHandler(Threads::report);
			thread.setDaemon(true);
			return thread;
		};
	}

	private static void report(Thread thread, Throwable failure) {
		logger.error("A task failed on the thread {}", thread.getName(), failure);
	}

}
