package io.leaderelection.frameworks;

import java.io.IOException;
import java.util.concurrent.Callable;

import io.leaderelection.LeaderOnly;
import io.leaderelection.LeaderScheduled;
import io.leaderelection.NotLeaderException;
import io.leaderelection.Term;
import io.leaderelection.election.driver.Election;
import org.junit.jupiter.api.Test;

import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Recover;
import org.springframework.retry.annotation.Retryable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Spring Retry's advice is inside the guard.
 */
class SpringRetryTests extends RetryContract {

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
	void aHandoverWaitsForTheRemainingAttempts() {
		try (Replica replica = start(calls())) {
			assertThatThrownBy(() -> replica.bean(GuardedBody.class).call(() -> {
				replica.leadership().stepDown();
				this.attempts.incrementAndGet();
				assertThat(replica.leadership().termOfCall().orElseThrow().isValid()).isTrue();
				throw new IOException("down");
			})).isInstanceOf(IOException.class);
			assertThat(this.attempts).hasValue(3);
		}
	}

	@Test
	void aRecoveryIsNoAnswerOnceTheTermHasEnded() throws Exception {
		try (Replica replica = start(Recovering.class)) {
			assertThat(replica.bean(GuardedBody.class).call(() -> {
				throw new IOException("down");
			})).isEqualTo("fallback");
			assertThatThrownBy(() -> replica.bean(GuardedBody.class).call(() -> {
				replica.bean(Election.class).work().term().end();
				throw new IOException("down");
			})).isInstanceOf(NotLeaderException.class);
		}
	}

	@EnableRetry
	static class Retries {

	}

	static class RetriedBody implements GuardedBody {

		@Override
		@LeaderOnly
		@Retryable(backoff = @Backoff(1))
		public String call(Callable<String> body) throws Exception {
			return body.call();
		}

	}

	@LeaderOnly
	static class Recovering implements GuardedBody {

		@Override
		@Retryable(maxAttempts = 1)
		public String call(Callable<String> body) throws Exception {
			return body.call();
		}

		@Recover
		public String recover(Exception failure) {
			return "fallback";
		}

	}

	static class RetriedJob extends HangingJob {

		@LeaderScheduled(fixedDelay = "10ms")
		@Retryable(maxAttempts = Integer.MAX_VALUE, backoff = @Backoff(1))
		void run(Term term) throws InterruptedException {
			work(term);
		}

	}

}
