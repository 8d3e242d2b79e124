package io.leaderelection.spi;

import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

/**
 * What a {@code LeaderQueue} was given. It keeps the adds that come before the election
 * starts, as an informer's first ones do.
 *
 * @param <H> the handler's type, which is not named here because it depends on this
 * package
 */
public final class QueueLink<H> {

	private static final int USUAL_WORKERS = 4;

	private static final Duration LONGEST_STARTUP = Duration.ofMinutes(5);

	private final Supplier<? extends Collection<String>> keys;

	private final H handler;

	private final long madeAt = System.nanoTime();

	private final Set<Map.Entry<String, Duration>> early = new LinkedHashSet<>();

	private int workers = USUAL_WORKERS;

	private @Nullable BiConsumer<String, Duration> queue;

	public QueueLink(Supplier<? extends Collection<String>> keys, H handler) {
		this.keys = keys;
		this.handler = handler;
	}

	public Supplier<? extends Collection<String>> keys() {
		return this.keys;
	}

	public H handler() {
		return this.handler;
	}

	public synchronized int workers() {
		return this.workers;
	}

	public synchronized void setWorkers(int workers) {
		if (this.queue != null) {
			throw new IllegalStateException("A queue's concurrency must be set before the election starts");
		}
		this.workers = workers;
	}

	public synchronized void add(String key, Duration delay) {
		if (this.queue != null) {
			this.queue.accept(key, delay);
			return;
		}
		this.early.add(Map.entry(key, delay));
		if (System.nanoTime() - this.madeAt > LONGEST_STARTUP.toNanos()) {
			throw new IllegalStateException("No election runs this LeaderQueue, " + LONGEST_STARTUP.toMinutes()
					+ " minutes after it was made. It must be a singleton bean of a context that has started");
		}
	}

	/** Passes on the adds so far, and all later ones. */
	public synchronized void connect(BiConsumer<String, Duration> queue) {
		this.queue = queue;
		this.early.forEach((add) -> queue.accept(add.getKey(), add.getValue()));
		this.early.clear();
	}

}
