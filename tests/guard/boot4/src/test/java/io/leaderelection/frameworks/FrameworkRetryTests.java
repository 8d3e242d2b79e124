package io.leaderelection.frameworks;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.NotLeaderException;
import io.leaderelection.Term;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Spring Framework's advice is outside the guard, which admits each attempt on its own.
 */
class FrameworkRetryTests extends RetryContract {

	private final IOException failure = new IOException("down");

	@Override
	protected Class<?> configuration() {
		return Retries.class;
	}

	@Override
	protected Class<? extends GuardedBody> calls() {
		return RetriedBody.class;
	}

	@Override
	protected Class<? extends HangingJob> job() {
		return RetriedJob.class;
	}

	@Test
	void aHandoverInTheBackOffGivesTheCallerAnExceptionWithTheFailure() {
		try (Replica replica = start(calls())) {
			assertThatThrownBy(() -> replica.bean(GuardedBody.class).call(() -> failInAHandover(replica)))
				.isInstanceOf(NotLeaderException.class)
				.hasCause(this.failure);
			assertThat(this.attempts).hasValue(1);
		}
	}

	@Test
	void andASubscriberToo() {
		try (Replica replica = start(calls())) {
			Mono<String> result = replica.bean(RetriedBody.class).later(() -> failInAHandover(replica));
			assertThatThrownBy(result::block).cause().isInstanceOf(NotLeaderException.class).hasCause(this.failure);
			assertThat(replica.bean(RetriedBody.class).later(() -> "ran").block()).isNull();
			assertThat(this.attempts).hasValue(1);
		}
	}

	private String failInAHandover(Replica replica) throws IOException {
		this.attempts.incrementAndGet();
		CompletableFuture.runAsync(replica.election()::revoke);
		Replica.await().until(() -> !replica.leadership().isLeader());
		throw this.failure;
	}

	@EnableResilientMethods
	static class Retries {

	}

	@LeaderOnly
	@Retryable(maxRetries = 2, delay = 1)
	static class RetriedBody implements GuardedBody {

		@Override
		public String call(Callable<String> body) throws Exception {
			return body.call();
		}

		Mono<String> later(Callable<String> body) {
			return Mono.fromCallable(body);
		}

	}

	static class RetriedJob extends HangingJob {

		@LeaderScheduled(fixedDelay = "10ms")
		@Retryable(maxRetries = Integer.MAX_VALUE, delay = 1)
		void run(Term term) throws InterruptedException {
			work(term);
		}

	}

}
