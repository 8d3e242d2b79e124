package io.leaderelection.test;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;

import io.leaderelection.election.concurrent.Loop;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.concurrent.WallTimer;

/**
 * Gives one replica the cluster's clocks, and threads that can all be ended.
 */
final class ReplicaPlatform implements Platform {

	private static final int ELASTIC_THREADS = 32;

	private final ClusterTime time;

	private final Runnable afterTurn;

	private final Consumer<String> onHalt;

	private final Queue<ExecutorService> pools = new ConcurrentLinkedQueue<>();

	private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

	private final Set<Errand> errands = ConcurrentHashMap.newKeySet();

	private volatile boolean frozen;

	ReplicaPlatform(ClusterTime time, Runnable afterTurn, Consumer<String> onHalt) {
		this.time = time;
		this.afterTurn = afterTurn;
		this.onHalt = onHalt;
	}

	/** Ends its loops and its timers, and starts no more tasks. */
	void freeze() {
		this.frozen = true;
	}

	/** Interrupts all of its threads. */
	void end() {
		freeze();
		this.pools.forEach(ExecutorService::shutdownNow);
		this.threads.forEach(Thread::interrupt);
	}

	/** What has been given to its pools and timers, and has not returned. */
	Stream<?> errands() {
		return this.errands.stream();
	}

	List<Thread> liveThreads() {
		return this.threads.stream().filter(Thread::isAlive).toList();
	}

	@Override
	public long now() {
		return this.time.leases.now();
	}

	@Override
	public Instant wallTime() {
		return this.time.now();
	}

	@Override
	public Executor pool(String name, int threads) {
		ExecutorService pool = Executors.newFixedThreadPool(threads, threadsNamed(name));
		this.pools.add(pool);
		return (task) -> {
			Errand errand = new Errand(name);
			this.errands.add(errand);
			this.time.work.noteHandOff();
			try {
				pool.execute(() -> {
					try {
						task.run();
					}
					finally {
						this.errands.remove(errand);
					}
				});
			}
			catch (RejectedExecutionException ended) {
				// The process is gone, and its tasks with it.
			}
		};
	}

	@Override
	public Executor elastic(String name) {
		return pool(name, ELASTIC_THREADS);
	}

	@Override
	public void spawn(String name, Runnable task) {
		if (!this.frozen) {
			Thread thread = threadsNamed(name).newThread(task);
			// A task may last all term, so it is waited for only until it first rests.
			this.time.work.giveHeadStart(() -> switch (thread.getState()) {
				case NEW, RUNNABLE, BLOCKED -> false;
				case WAITING, TIMED_WAITING, TERMINATED -> true;
			});
			thread.start();
		}
	}

	private ThreadFactory threadsNamed(String name) {
		ThreadFactory factory = Threads.named(name);
		return (task) -> {
			this.threads.removeIf((thread) -> thread.getState() == Thread.State.TERMINATED);
			Thread thread = factory.newThread(task);
			this.threads.add(thread);
			return thread;
		};
	}

	@Override
	public void after(long delay, Runnable task) {
		this.time.leases.after(delay, unlessFrozen(task));
	}

	private Runnable unlessFrozen(Runnable action) {
		return () -> {
			if (!this.frozen) {
				action.run();
			}
		};
	}

	@Override
	public WallTimer wallTimer(String name, Consumer<Throwable> onFailure) {
		return new CalendarTimer(pool(name, 1), onFailure);
	}

	@Override
	public LoopControl run(Loop loop) {
		return new Turns(loop);
	}

	@Override
	public void halt(String why) {
		this.onHalt.accept(why);
	}

	private static final class Errand {

		private final String pool;

		Errand(String pool) {
			this.pool = pool;
		}

		@Override
		public String toString() {
			return "the thread leader-election-" + this.pool;
		}

	}

	private final class Turns implements LoopControl {

		private final Loop loop;

		private final AtomicBoolean woken = new AtomicBoolean();

		private Runnable cancelNext = () -> {
		};

		Turns(Loop loop) {
			this.loop = loop;
		}

		@Override
		public void wake() {
			if (this.woken.compareAndSet(false, true)) {
				after(0, this::take);
			}
		}

		private void take() {
			this.woken.set(false);
			this.cancelNext.run();
			OptionalLong next = this.loop.turn();
			if (next.isPresent()) {
				this.cancelNext = ReplicaPlatform.this.time.leases.after(next.getAsLong() - now(), this::wake);
			}
			ReplicaPlatform.this.time.countTurn();
			ReplicaPlatform.this.afterTurn.run();
		}

		@Override
		public void letJvmExit() {
		}

	}

	private final class CalendarTimer implements WallTimer {

		private final Executor thread;

		private final Consumer<Throwable> onFailure;

		private final AtomicInteger clearings = new AtomicInteger();

		CalendarTimer(Executor thread, Consumer<Throwable> onFailure) {
			this.thread = thread;
			this.onFailure = onFailure;
		}

		@Override
		public Instant now() {
			return wallTime();
		}

		@Override
		public Runnable after(Duration delay, Runnable action) {
			int clearing = this.clearings.get();
			return ReplicaPlatform.this.time.calendar.after(delay.toNanos(),
					() -> this.thread.execute(unlessFrozen(() -> {
						if (clearing == this.clearings.get()) {
							runAndReport(action);
						}
					})));
		}

		private void runAndReport(Runnable action) {
			try {
				action.run();
			}
			catch (RuntimeException | Error ex) {
				this.onFailure.accept(ex);
				throw ex;
			}
		}

		@Override
		public void clear() {
			this.clearings.incrementAndGet();
		}

	}

}
