package io.leaderelection.recipes;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import io.leaderelection.TestLeadership;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * Holds work in the middle of a step, deaf to interrupts as a JDBC call is.
 */
final class Pause {

	private final CompletableFuture<Void> reached = new CompletableFuture<>();

	private final CompletableFuture<Void> over = new CompletableFuture<>();

	static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(20));
	}

	void hold() {
		this.reached.complete(null);
		this.over.orTimeout(2, TimeUnit.MINUTES).join();
	}

	void awaitReached() {
		await().until(this.reached::isDone);
	}

	void end() {
		this.over.complete(null);
	}

	/**
	 * Hands over while the work is held, and lets it go on once it has been told to stop.
	 */
	void handOver(TestLeadership election, Callable<Boolean> toldToStop) {
		awaitReached();
		CompletableFuture<Void> revoked = CompletableFuture.runAsync(election::revoke);
		await().until(toldToStop);
		end();
		revoked.join();
	}

}
