package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Observation;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * Stores this replica's orders, one at a time.
 * <p>
 * An order changes the Lease's version, and so can make one renewal fail. A stream of
 * them, from several replicas, could fail every renewal until the term ran out. So all
 * replicas hold their orders back while a renewal is late.
 */
public final class OrderWriter {

	private static final int MOST_CONFLICTS = 20;

	/** For the watch to show an order. It is stored even if that takes longer. */
	private static final Duration ECHO = Duration.ofSeconds(1);

	private final Election election;

	private final BooleanSupplier off;

	private final Executor thread;

	/**
	 * Creates the writer.
	 * @param off whether the election is off, so that no term can run out
	 */
	public OrderWriter(Election election, BooleanSupplier off) {
		this.election = election;
		this.off = off;
		this.thread = election.platform().pool("orders", 1);
	}

	/**
	 * Gives an order.
	 * @param value {@code null} to remove it
	 */
	public CompletableFuture<Void> write(String key, @Nullable String value) {
		return change(key, (former) -> value);
	}

	/** Gives an order that builds on the stored one. The future fails if that throws. */
	public CompletableFuture<Void> change(String key, UnaryOperator<@Nullable String> change) {
		return CompletableFuture.runAsync(() -> store(key, change), this.thread);
	}

	private void store(String key, UnaryOperator<@Nullable String> change) {
		for (int conflicts = 0;; conflicts++) {
			Timings timings = this.election.settings().timings();
			Threads.await(() -> !isRenewalLate(timings), Duration.ofNanos(timings.longestRequest()));
			LeaseStore store = this.election.store()
				.orElseThrow(() -> new IllegalStateException("Cannot give an order while the election is stopped"));
			Reply reply = store.order(key, change, Duration.ofNanos(timings.requestTimeout()));
			if (!(reply instanceof Failure failure)) {
				Threads.await(() -> isSeen(Objects.requireNonNull(((Observation) reply).lease())), ECHO);
				return;
			}
			if (failure.kind() != Failure.Kind.CONFLICT || conflicts == MOST_CONFLICTS) {
				throw new IllegalStateException("The order " + key + " may not have been stored: " + failure.message());
			}
		}
	}

	private boolean isSeen(LeaseRecord stored) {
		LeaseRecord seen = this.election.lease();
		return seen != null && seen.version() >= stored.version();
	}

	/** Past the renew deadline, there is no term left to protect. */
	private boolean isRenewalLate(Timings timings) {
		long age = this.election.renewalAge().orElse(Duration.ZERO).toNanos();
		return !this.off.getAsBoolean() && this.election.currentLeader().isPresent() && age < timings.renewDeadline()
				&& age > timings.retryPeriod() + (timings.longestRequest() - timings.retryPeriod()) / 4;
	}

}
