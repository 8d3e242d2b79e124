package io.leaderelection.election.concurrent;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Runs tasks in order, one at a time, on borrowed threads. They must not throw.
 */
public final class SerialExecutor implements Executor {

	private final Executor threads;

	private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

	private final AtomicInteger unfinished = new AtomicInteger();

	public SerialExecutor(Executor threads) {
		this.threads = threads;
	}

	@Override
	public void execute(Runnable task) {
		this.tasks.add(task);
		if (this.unfinished.getAndIncrement() == 0) {
			this.threads.execute(() -> {
				do {
					this.tasks.remove().run();
				}
				while (this.unfinished.decrementAndGet() > 0);
			});
		}
	}

}
