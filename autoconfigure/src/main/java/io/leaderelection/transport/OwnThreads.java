package io.leaderelection.transport;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Daemon threads that never queue a task, and end when idle.
 */
final class OwnThreads {

	private static final long IDLE_SECONDS = 10;

	private OwnThreads() {
	}

	static ExecutorService named(String name) {
		ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
		return new ThreadPoolExecutor(0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(),
				(task) -> {
					Thread thread = new Thread(task, "leader-election-" + name);
					thread.setContextClassLoader(classLoader);
					thread.setDaemon(true);
					return thread;
				});
	}

}
