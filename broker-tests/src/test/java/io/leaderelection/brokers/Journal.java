package io.leaderelection.brokers;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * What the replicas' listeners did. The message {@link #SLOW} takes until it is let go,
 * and ignores interrupts.
 */
final class Journal {

	static final String SLOW = "slow";

	final List<String> begun = new CopyOnWriteArrayList<>();

	final List<String> overlaps = new CopyOnWriteArrayList<>();

	final CompletableFuture<Void> letGo = new CompletableFuture<>();

	private final List<String> busy = new CopyOnWriteArrayList<>();

	void handle(String replica, String message) {
		this.busy.add(replica);
		if (this.busy.stream().anyMatch((other) -> !other.equals(replica))) {
			this.overlaps.add(replica + " " + message);
		}
		this.begun.add(replica + " " + message);
		if (message.equals(SLOW)) {
			this.letGo.join();
		}
		this.busy.remove(replica);
	}

}
