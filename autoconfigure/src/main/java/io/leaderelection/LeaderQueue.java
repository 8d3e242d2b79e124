package io.leaderelection;

import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.function.Supplier;

import io.leaderelection.spi.QueueLink;

/**
 * A controller's work queue. Declare it as a bean, whose name is the queue's. Every
 * replica watches the same objects and {@linkplain #add adds} their keys. Each key is
 * handled on the leader, or on its owner if shards are on, and never twice at once.
 * <p>
 * A new owner handles all of its keys, and those that were added recently. So a key can
 * be handled although nothing has changed, and the handler must be safe to repeat.
 */
public final class LeaderQueue {

	private static final int MOST_WORKERS = 256;

	private static final Duration LONGEST_DELAY = Duration.ofDays(3660);

	// The package "queue" reads this by name.
	private final QueueLink<Handler> link;

	private LeaderQueue(QueueLink<Handler> link) {
		this.link = link;
	}

	/**
	 * Creates a queue with 4 workers on each replica.
	 * @param keys gives every key that exists. It is called on a thread of its own, when
	 * this replica gains keys, hands them over or stops, or a new replica gains some. If
	 * it throws, as it should until a cache has synced, the gained keys wait and it is
	 * asked again.
	 */
	public static LeaderQueue of(Supplier<? extends Collection<String>> keys, Handler handler) {
		return new LeaderQueue(new QueueLink<>(Objects.requireNonNull(keys, "The supplier of keys must not be null"),
				Objects.requireNonNull(handler, "The handler must not be null")));
	}

	/**
	 * Sets how many keys are handled at once on each replica, before the election starts.
	 * @param workers from 1 to 256
	 * @return this queue
	 */
	public LeaderQueue concurrency(int workers) {
		if (workers < 1 || workers > MOST_WORKERS) {
			throw new IllegalArgumentException(
					"A queue's concurrency must be from 1 to " + MOST_WORKERS + ", not " + workers);
		}
		this.link.setWorkers(workers);
		return this;
	}

	/**
	 * Asks for a key to be handled. Any thread may call it, and it waits for no handler.
	 * Adds of a waiting key become one, and those during its run give one more run.
	 * <p>
	 * The owner must make the same call. Any other replica remembers the key, in case it
	 * takes over. If the key no longer exists, it may also leave it in the Lease for a
	 * while, for an owner that started too late to see it.
	 */
	public void add(String key) {
		add(key, Duration.ZERO);
	}

	/**
	 * As {@link #add(String)}, once a delay has passed. A key has one such add pending at
	 * a time, the earliest.
	 * @param delay at most ten years. A negative one has passed already.
	 */
	public void add(String key, Duration delay) {
		Objects.requireNonNull(key, "A queue's key must not be null");
		if (delay.compareTo(LONGEST_DELAY) > 0) {
			throw new IllegalArgumentException("A key's delay must be at most ten years, not " + delay);
		}
		this.link.add(key, delay.isNegative() ? Duration.ZERO : delay);
	}

	/**
	 * Brings one key's object to the state that it should have.
	 */
	@FunctionalInterface
	public interface Handler {

		/**
		 * Handles a key, whose object may no longer exist, on one of the queue's threads.
		 * A handover waits for it, and a loss interrupts it. What it gives to
		 * {@link Term#executor} is part of the run.
		 * @param term that of the key's shard, or of the leader. A handover first
		 * finishes the waiting keys that no longer exist, which the next owner may not
		 * know of. For those, {@link Term#shouldContinue()} stays true for a quarter of
		 * the drain timeout.
		 * @throws Exception to have the key again, after a delay that doubles from 100 ms
		 * to 5 minutes
		 */
		void handle(String key, Term term) throws Exception;

	}

}
