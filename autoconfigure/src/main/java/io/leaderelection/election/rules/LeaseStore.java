package io.leaderelection.election.rules;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import org.jspecify.annotations.Nullable;

/**
 * Where the Lease is kept.
 */
public interface LeaseStore {

	/**
	 * Does any slow set-up, so that the first request is not charged for it.
	 */
	default void open() {
	}

	/**
	 * Makes one attempt, blocking for about as long as the request allows.
	 */
	Reply execute(Request request);

	/**
	 * Makes one attempt to change an order, and nothing else. That is no renewal, and
	 * does not create a missing Lease.
	 * @param change is given the stored value, and gives the new one; {@code null} is
	 * none
	 */
	default Reply order(String key, UnaryOperator<@Nullable String> change, Duration timeout) {
		return new Failure(Failure.Kind.FAILED, "This store takes no orders");
	}

	/**
	 * Reports each change after a version, until it reports a failure or is closed. May
	 * block while it connects.
	 */
	Watch watch(long afterVersion, Consumer<Reply> listener);

	@FunctionalInterface
	interface Watch {

		void close();

	}

}
