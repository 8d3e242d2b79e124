package io.leaderelection.election.scope;

import java.lang.ref.Cleaner;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;

import io.leaderelection.Term;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that are given to the {@linkplain Term#executor executors} of one view of a
 * term, such as a job's run. Each is counted from then until it has ended, or is sure not
 * to start.
 */
public final class GivenWork {

	/** The name of each task's permits. */
	public static final String NAME = "a task of Term.executor";

	private final TermWork work;

	private final @Nullable Term view;

	private final Queue<Task> unfinished = new ConcurrentLinkedQueue<>();

	private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

	private volatile boolean interrupted;

	/**
	 * Creates it with no tasks.
	 * @param view what the tasks get in place of the term
	 */
	public GivenWork(TermWork work, @Nullable Term view) {
		this.work = work;
		this.view = view;
	}

	public Executor executor(Executor threads) {
		Objects.requireNonNull(threads, "The executor must not be null");
		return (code) -> give(Objects.requireNonNull(code, "The task must not be null"), threads);
	}

	/** For a term whose work has stopped. */
	static UnaryOperator<Executor> rejecting(Term term) {
		return (threads) -> (code) -> {
			throw rejection(term);
		};
	}

	private static RejectedExecutionException rejection(Term term) {
		return new RejectedExecutionException("The work of " + term + " has been stopped");
	}

	private void give(Runnable code, Executor threads) {
		Task task = new Task(code);
		if (isCutShort() || !task.enqueue()) {
			throw rejection(this.work.term());
		}
		try {
			threads.execute(new Ticket(task));
		}
		catch (RuntimeException | Error ex) {
			if (task.take()) {
				task.end();
			}
			throw ex;
		}
	}

	private boolean isCutShort() {
		return this.interrupted || this.work.isCutShort();
	}

	/** Stops these tasks alone, and accepts no more. It does not wait. */
	public void interrupt() {
		this.interrupted = true;
		this.unfinished.forEach(Task::interrupt);
	}

	/**
	 * Waits for the tasks, and for those that they give. An interrupt does not end that.
	 * @return the first failure, if a task has thrown or has never run
	 */
	public @Nullable Throwable awaitEnd() {
		for (Task task = this.unfinished.peek(); task != null; task = this.unfinished.peek()) {
			task.ended.join();
		}
		return this.firstFailure.get();
	}

	/**
	 * What the pool holds. A pool does not say when it discards one, but the garbage
	 * collector does.
	 */
	private static final class Ticket implements Runnable {

		private static final Cleaner cleaner = Cleaner.create();

		private final Task task;

		private final Cleaner.Cleanable watch;

		Ticket(Task task) {
			this.task = task;
			this.watch = cleaner.register(this, task::withdraw);
		}

		@Override
		public void run() {
			try {
				this.task.run();
			}
			finally {
				this.watch.clean();
			}
		}

	}

	private final class Task {

		private final Runnable code;

		private final AtomicBoolean queued = new AtomicBoolean(true);

		private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

		private volatile @Nullable WorkPermit waiting;

		private volatile @Nullable WorkPermit thread;

		Task(Runnable code) {
			this.code = code;
		}

		boolean enqueue() {
			TermWork work = GivenWork.this.work;
			GivenWork.this.unfinished.add(this);
			WorkPermit permit = work.besideOtherWork(() -> work.adopt(NAME, this::withdraw));
			this.waiting = permit;
			// It may have been withdrawn before it had the permit to close.
			if (permit == null || !this.queued.get()) {
				end();
				return false;
			}
			return true;
		}

		/** Says whether the caller is the one to start it or to give it up. */
		boolean take() {
			return this.queued.getAndSet(false);
		}

		void run() {
			TermWork work = GivenWork.this.work;
			boolean awaited = take();
			try (WorkPermit permit = awaited ? work.adoptThisThread(NAME)
					: work.besideOtherWork(() -> work.adoptThisThread(NAME))) {
				stopWaiting();
				this.thread = permit;
				if (permit != null && awaited && !isCutShort()) {
					runCode();
				}
				else if (permit != null && completesAFuture() && work.term().isProtected()) {
					work.interrupt(permit);
					runCode();
				}
				else if (awaited) {
					giveUp();
				}
			}
			finally {
				end();
			}
		}

		/**
		 * Only running it can complete that future. Work that joins the future would
		 * otherwise never end, and its state never be saved.
		 */
		private boolean completesAFuture() {
			return this.code instanceof CompletableFuture.AsynchronousCompletionTask;
		}

		private void runCode() {
			Term earlier = GivenWork.this.work.showToThisThread(GivenWork.this.view);
			try {
				this.code.run();
			}
			catch (Throwable ex) {
				GivenWork.this.firstFailure.compareAndSet(null, ex);
				throw ex;
			}
			finally {
				GivenWork.this.work.showToThisThread(earlier);
			}
		}

		void interrupt() {
			WorkPermit running = this.thread;
			if (running != null) {
				GivenWork.this.work.interrupt(running);
			}
			else if (!completesAFuture()) {
				withdraw();
			}
		}

		void withdraw() {
			if (take()) {
				try {
					giveUp();
				}
				finally {
					end();
				}
			}
		}

		private void giveUp() {
			GivenWork.this.firstFailure.compareAndSet(null,
					new RejectedExecutionException("A task that was given to Term.executor never ran"));
			if (this.code instanceof Future<?> future && !completesAFuture()) {
				future.cancel(false);
			}
		}

		private void stopWaiting() {
			WorkPermit permit = this.waiting;
			if (permit != null) {
				permit.close();
			}
		}

		void end() {
			stopWaiting();
			GivenWork.this.unfinished.remove(this);
			this.ended.complete(null);
		}

	}

}
