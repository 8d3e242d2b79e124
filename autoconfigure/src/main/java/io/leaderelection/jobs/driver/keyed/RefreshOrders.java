package io.leaderelection.jobs.driver.keyed;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import io.leaderelection.jobs.driver.OrderWriter;
import io.leaderelection.jobs.rules.Orders;

/**
 * Gives this replica's orders to refresh. A job's writes are spaced, and all calls
 * between two of them share the later.
 */
public final class RefreshOrders {

	private static final long SPACING_MILLIS = 500;

	private final OrderWriter writer;

	private final Map<String, CompletableFuture<Void>> unsent = new HashMap<>();

	private final Map<String, CompletableFuture<Void>> rested = new HashMap<>();

	public RefreshOrders(OrderWriter writer) {
		this.writer = writer;
	}

	public synchronized CompletableFuture<Void> give(String job) {
		CompletableFuture<Void> stored = this.unsent.get(job);
		if (stored == null) {
			CompletableFuture<Void> gate = new CompletableFuture<>();
			stored = gate.runAfterBoth(this.rested.getOrDefault(job, gate), () -> close(job))
				.thenCompose((nothing) -> this.writer.write(Orders.refreshKey(job), UUID.randomUUID().toString()));
			this.unsent.put(job, stored);
			// By real time, so that a test whose clock stands still can wait for it.
			this.rested.put(job, stored.exceptionally((failure) -> null).thenRunAsync(() -> {
			}, CompletableFuture.delayedExecutor(SPACING_MILLIS, TimeUnit.MILLISECONDS, Runnable::run)));
			gate.complete(null);
		}
		return stored.copy();
	}

	/** A later call may have changed data that this write's readers miss. */
	private synchronized void close(String job) {
		this.unsent.remove(job);
	}

}
