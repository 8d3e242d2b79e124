package io.leaderelection.runtime;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Named daemon executors that hold no thread while idle, and so need no shutdown.
 */
public final class Threads {

	private static final long IDLE_SECONDS = 10;

	private Threads() {
	}

	public static ScheduledExecutorService serial(String name) {
		ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1, named(name));
		executor.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
		executor.allowCoreThreadTimeOut(true);
		return executor;
	}

	static ExecutorService parallel(String name) {
		return new ThreadPoolExecutor(0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(),
				named(name));
	}

	/**
	 * Waits until a serial executor has done what is due now, and says whether it has.
	 */
	public static boolean flush(Executor executor, Duration limit) {
		CountDownLatch flushed = new CountDownLatch(1);
		executor.execute(flushed::countDown);
		return await(flushed, limit);
	}

	static boolean await(CountDownLatch latch, Duration limit) {
		try {
			return latch.await(limit.toNanos(), TimeUnit.NANOSECONDS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return false;
		}
	}

	static ThreadFactory named(String name) {
		// A pooled thread may be created from any other, with any context class loader.
		ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
		String threadName = "leader-election-" + name;
		return (runnable) -> {
			Thread thread = new Thread(runnable, threadName);
			thread.setContextClassLoader(classLoader);
			thread.setDaemon(true);
			return thread;
		};
	}

}
