package io.leaderelection;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;

/**
 * What the owner of a shard keeps in memory for it, such as a cache. Declare it as a
 * bean.
 * <p>
 * It is loaded in each term of a shard, before any of that shard's calls, tasks or keyed
 * jobs start, and before its {@link ShardGrantedEvent}. It is unloaded after the last of
 * them has ended, before the shard moves. Several calls can use it at once.
 *
 * @param <T> the state of one shard
 */
public final class ShardState<T> {

	private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(30);

	private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);

	// ShardStateAccess reads these four by name.
	private final Loader<T> loader;

	private final Unloader<T> unloader;

	@SuppressWarnings("UnusedVariable")
	private final Duration timeout;

	private final AtomicReference<@Nullable Function<String, T>> byKey = new AtomicReference<>();

	private ShardState(Loader<T> loader, Unloader<T> unloader, Duration timeout) {
		this.loader = Objects.requireNonNull(loader, "The loader must not be null");
		this.unloader = Objects.requireNonNull(unloader, "The unloader must not be null");
		this.timeout = timeout;
	}

	/**
	 * Creates a state whose load may take 30 seconds.
	 */
	public static <T> ShardState<T> of(Loader<T> load, Unloader<T> unload) {
		return new ShardState<>(load, unload, USUAL_TIMEOUT);
	}

	/**
	 * Returns a copy whose load may take this long, which is at most a day.
	 */
	public ShardState<T> timeout(Duration timeout) {
		if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
			throw new IllegalArgumentException("A load's timeout must be positive and at most a day, not " + timeout);
		}
		return new ShardState<>(this.loader, this.unloader, timeout);
	}

	/**
	 * The state of a key's shard. Work that goes on in another thread should take it
	 * along, and must not use it after that work has ended.
	 * @throws NotLeaderException unless this thread is in a call, a task or a keyed job
	 * of that shard
	 */
	public T get(String key) {
		Function<String, T> current = this.byKey.get();
		if (current == null) {
			throw new IllegalStateException("No election loads this ShardState. It must be a singleton bean of a "
					+ "context that has started. In a test slice, add @AutoConfigureLeadership");
		}
		return current.apply(Objects.requireNonNull(key, "A shard's key must not be null"));
	}

	/**
	 * Makes a shard's state, on a thread of its own. Several shards load at once.
	 *
	 * @param <T> the state of one shard
	 */
	@FunctionalInterface
	public interface Loader<T> {

		/**
		 * The thread is interrupted at the timeout, and if the shard begins to drain.
		 * Whatever is returned counts as complete. A load that throws is tried again as a
		 * {@link ShardTask} is, and must itself close what it has opened.
		 * @param term keep it in the state, if the unloader writes
		 */
		T load(int shard, Term term) throws Exception;

	}

	/**
	 * Disposes of a shard's state, for each load that has returned.
	 *
	 * @param <T> the state of one shard
	 */
	@FunctionalInterface
	public interface Unloader<T> {

		/**
		 * Write only while the loader's term {@linkplain Term#isValid() is valid}, which
		 * it no longer is after a loss. The shard does not move until this has returned.
		 * The drain timeout neither ends that term nor interrupts this, but liveness is
		 * down from then on.
		 * <p>
		 * After an exception it is called again, while the term is valid and for up to
		 * half of the drain timeout. So make it safe to repeat. If it never returns
		 * normally, that is logged and the shard moves.
		 */
		void unload(T state) throws Exception;

	}

}
