package io.leaderelection.brokers;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.Term;

import org.springframework.util.Assert;

/**
 * What the replicas' listeners did. The message {@link #SLOW} takes until it is let go,
 * and ignores interrupts. {@link #FATAL} throws an error, once. {@link #FRAGILE} fails
 * when it is interrupted, and the first time takes until then. {@link #BAD} always fails.
 */
final class Journal {

	static final String SLOW = "slow";

	static final String FATAL = "fatal";

	static final String FRAGILE = "fragile";

	static final String BAD = "bad";

	final List<String> begun = new CopyOnWriteArrayList<>();

	final List<Optional<Term>> terms = new CopyOnWriteArrayList<>();

	final List<String> overlaps = new CopyOnWriteArrayList<>();

	/** Calls of an interceptor, advice or listener that the application has set. */
	final AtomicInteger ownHookCalls = new AtomicInteger();

	final CountDownLatch letGo = new CountDownLatch(1);

	volatile boolean interrupted;

	private final List<String> busy = new CopyOnWriteArrayList<>();

	private final Set<String> seen = ConcurrentHashMap.newKeySet();

	void handle(String replica, String message, Optional<Term> term) {
		this.busy.add(replica);
		if (this.busy.stream().anyMatch((other) -> !other.equals(replica))) {
			this.overlaps.add(replica + " " + message);
		}
		this.terms.add(term);
		this.begun.add(replica + " " + message);
		while (message.equals(SLOW) && this.letGo.getCount() > 0) {
			try {
				this.letGo.await();
			}
			catch (InterruptedException ex) {
				this.interrupted = true;
			}
		}
		this.busy.remove(replica);
		Assert.state(!message.equals(BAD), "pretended");
		if (message.equals(FRAGILE) && this.seen.add(message)) {
			try {
				this.letGo.await();
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				throw new IllegalStateException(ex);
			}
		}
		if (message.equals(FATAL) && this.seen.add(message)) {
			throw new Error("pretended");
		}
	}

}
