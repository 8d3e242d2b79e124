package io.leaderelection.frameworks;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.NotLeaderException;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.scope.TermWork;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What holds for a library's retry advice, which makes up to three attempts.
 */
abstract class RetryContract {

	protected final AtomicInteger attempts = new AtomicInteger();

	protected abstract Class<?> configuration();

	protected abstract Class<? extends GuardedBody> calls();

	protected abstract Class<? extends HangingJob> job();

	protected Replica start(Class<?> bean) {
		return new Replica(configuration(), bean);
	}

	@Test
	void theLeaderRetriesAndAFollowerSkips() throws Exception {
		try (Replica replica = start(calls())) {
			Callable<String> body = () -> {
				if (this.attempts.incrementAndGet() < 3) {
					throw new IOException("not yet");
				}
				return "done";
			};
			assertThat(replica.bean(GuardedBody.class).call(body)).isEqualTo("done");
			replica.election().revoke();
			assertThat(replica.bean(GuardedBody.class).call(body)).isNull();
			assertThat(this.attempts).hasValue(3);
		}
	}

	@Test
	void aCallThatALossInterruptsIsNotStartedAgainAndItsCallerGetsAnException() {
		try (Replica replica = start(calls())) {
			assertThatThrownBy(() -> replica.bean(GuardedBody.class).call(() -> {
				if (this.attempts.incrementAndGet() == 1) {
					loseAndAwaitTheInterrupt(replica.election());
				}
				return "done";
			})).isInstanceOf(NotLeaderException.class);
			assertThat(this.attempts).hasValue(1);
			assertThat(Thread.interrupted()).isFalse();
		}
	}

	@Test
	void aJobThatALossInterruptsIsNotStartedAgainAndHoldsNothingUp() {
		try (Replica replica = start(job())) {
			HangingJob job = replica.bean(HangingJob.class);
			Replica.await().until(() -> job.terms().size() == 1);
			TermWork work = replica.beginLoss();
			Replica.await().until(work::hasStopped);
			assertThat(job.terms()).containsExactly("valid");
		}
	}

	private static void loseAndAwaitTheInterrupt(TestLeadership leadership) throws InterruptedException {
		CompletableFuture.runAsync(leadership::lose);
		new CountDownLatch(1).await();
	}

	interface GuardedBody {

		String call(Callable<String> body) throws Exception;

	}

	/** Subclasses retry without limit, so only an aborted back-off lets a run end. */
	static class HangingJob {

		private final List<String> terms = new CopyOnWriteArrayList<>();

		List<String> terms() {
			return this.terms;
		}

		void work(Term term) throws InterruptedException {
			this.terms.add(term.isValid() ? "valid" : "ended");
			if (this.terms.size() == 1) {
				new CountDownLatch(1).await();
			}
		}

	}

}
