package io.leaderelection.election.concurrent;

import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Real threads, and the real clock.
 */
public class JvmPlatform implements Platform {

	private static final Logger logger = LoggerFactory.getLogger(JvmPlatform.class);

	private static final long LOG_PATIENCE_MILLIS = 100;

	private final long origin = System.nanoTime();

	private final ClassLoader classLoader = Thread.currentThread().getContextClassLoader();

	private final ScheduledExecutorService timer = Threads.serial("timer");

	@Override
	public long now() {
		return System.nanoTime() - this.origin;
	}

	@Override
	public Executor pool(String name, int threads) {
		return Threads.bounded(threads, Threads.named(name, this.classLoader));
	}

	@Override
	public Executor elastic(String name) {
		return new ElasticExecutor(Threads.named(name, this.classLoader), this.timer);
	}

	@Override
	public void spawn(String name, Runnable task) {
		Threads.named(name, this.classLoader).newThread(task).start();
	}

	@Override
	@SuppressWarnings("FutureReturnValueIgnored")
	public void after(long delay, Runnable task) {
		this.timer.schedule(task, delay, TimeUnit.NANOSECONDS);
	}

	@Override
	public LoopControl run(Loop loop) {
		return new LoopThread(loop, this::now, Threads.named("loop", this.classLoader));
	}

	@Override
	public void halt(String why) {
		try {
			// The work that will not stop may hold the log's lock.
			Thread log = Threads.named("halt", this.classLoader).newThread(() -> logger.error("{}", why));
			log.start();
			log.join(LOG_PATIENCE_MILLIS);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		finally {
			Runtime.getRuntime().halt(1);
		}
	}

}
