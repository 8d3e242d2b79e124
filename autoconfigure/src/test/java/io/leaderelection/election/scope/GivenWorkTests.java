package io.leaderelection.election.scope;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;

import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.Urgency;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/**
 * The pool is a queue, whose tasks run on the test's thread.
 */
class GivenWorkTests {

	private final LeaseTerm term = new LeaseTerm(1, 1, () -> 0);

	private final TermWork work = new TermWork(this.term, new TermWork.Stoppers(Runnable::run, Runnable::run),
			(urgency) -> {
			}, () -> {
			});

	private final Deque<Runnable> pool = new ArrayDeque<>();

	private final Executor executor = this.term.executor(this.pool::add);

	private final List<String> runs = new ArrayList<>();

	private void drain() {
		this.term.beginDrain();
		this.work.interrupt(Urgency.DRAIN);
		this.work.revokedEventDelivered();
	}

	private void timeOut() {
		drain();
		this.term.timeOut();
		this.work.interrupt(Urgency.OVERDUE);
	}

	private void lose() {
		this.term.end();
		this.work.interrupt(Urgency.LOSS);
		this.work.revokedEventDelivered();
	}

	private void note() {
		this.runs.add(Thread.currentThread().isInterrupted() ? "interrupted" : "ran");
	}

	private void assertRejects(Executor executor) {
		assertThatExceptionOfType(RejectedExecutionException.class).isThrownBy(() -> executor.execute(this::note));
	}

	@Test
	void aDrainWaitsForAQueuedTaskAndForThoseThatItGives() {
		this.executor.execute(() -> this.executor.execute(this::note));
		drain();
		this.pool.remove().run();
		assertThat(this.work.hasStopped()).isFalse();
		this.pool.remove().run();
		assertThat(this.work.hasStopped()).isTrue();
		assertThat(this.runs).containsExactly("ran");
		assertRejects(this.executor);
	}

	@Test
	void aLossInterruptsATaskAndNothingAfterIt() {
		this.executor.execute(() -> {
			lose();
			note();
			assertThat(this.work.hasStopped()).isFalse();
			assertRejects(this.executor);
		});
		this.pool.remove().run();
		note();
		assertThat(this.runs).containsExactly("interrupted", "ran");
		assertThat(this.work.hasStopped()).isTrue();
	}

	@Test
	void aTaskThatIsQueuedAtALossNeverStarts() {
		WorkPermit other = this.work.adopt("other work", () -> {
		});
		FutureTask<?> future = new FutureTask<>(this::note, null);
		this.executor.execute(future);
		this.executor.execute(this::note);
		CompletableFuture.runAsync(this::note, this.executor);
		lose();
		assertThat(future).isCancelled();
		this.pool.forEach(Runnable::run);
		other.close();
		assertThat(this.runs).isEmpty();
		assertThat(this.work.hasStopped()).isTrue();
	}

	@Test
	void theDrainTimeoutWaitsForNoQueuedTask() {
		CompletableFuture.runAsync(this::note, this.executor);
		timeOut();
		assertThat(this.work.hasStopped()).isTrue();
		this.pool.forEach(Runnable::run);
		assertThat(this.runs).isEmpty();
	}

	@Test
	void butStrandsNoWorkThatJoinsOne() {
		this.work.adopt("a job that joins it", () -> {
		});
		CompletableFuture<Void> future = CompletableFuture.runAsync(this::note, this.executor);
		this.executor.execute(this::note);
		timeOut();
		this.pool.forEach(Runnable::run);
		assertThat(future).isDone();
		assertThat(this.runs).containsExactly("interrupted");
	}

	@Test
	void aTaskThatThePoolRejectsOrThatThrowsHoldsNothingUp() {
		assertRejects(this.term.executor((task) -> {
			throw new RejectedExecutionException();
		}));
		assertThatIllegalStateException().isThrownBy(() -> this.term.executor(Runnable::run).execute(() -> {
			throw new IllegalStateException();
		}));
		drain();
		assertThat(this.work.hasStopped()).isTrue();
	}

	@Test
	void aTaskThatThePoolDiscardsIsAFailure() {
		GivenWork given = new GivenWork(this.work, null);
		given.executor((task) -> {
		}).execute(this::note);
		drain();
		Awaitility.await().until(() -> {
			System.gc();
			return this.work.hasStopped();
		});
		assertThat(given.awaitEnd()).hasMessageContaining("never ran");
	}

}
