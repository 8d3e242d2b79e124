package io.leaderelection.consumers.adapter;

import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * One call, for a hook that surrounds it.
 */
final class CountedCall implements AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(CountedCall.class);

	private final CallsInFlight calls;

	private final boolean outermost;

	private CountedCall(CallsInFlight calls, boolean outermost) {
		this.calls = calls;
		this.outermost = outermost;
	}

	/** Gives {@code null} if the call is refused. */
	static @Nullable CountedCall tryToBegin(CallsInFlight calls) {
		boolean outermost = !calls.isInside();
		return calls.enter() ? new CountedCall(calls, outermost) : null;
	}

	/**
	 * Makes the call. The refusal takes its place, or that of its outcome if it was
	 * {@linkplain CallsInFlight#isCutShort cut short}.
	 */
	static <T extends @Nullable Object, X extends Throwable, R extends Throwable> T make(CallsInFlight calls,
			Supplier<R> refusal, Body<T, X> body) throws X, R {
		try (CountedCall call = tryToBegin(calls)) {
			if (call != null) {
				try {
					T result = body.run();
					if (!calls.isCutShort()) {
						return result;
					}
				}
				catch (Throwable ex) {
					if (!calls.isCutShort()) {
						throw ex;
					}
					logger.debug("A call failed after it was told to stop", ex);
				}
			}
			throw refusal.get();
		}
	}

	@Override
	public void close() {
		if (!this.outermost) {
			return;
		}
		if (!TransactionSynchronizationManager.isSynchronizationActive()) {
			this.calls.leave();
			return;
		}
		// The container's transaction commits the listener's writes after it returns.
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {

			@Override
			public void afterCompletion(int status) {
				CountedCall.this.calls.leave();
			}

		});
	}

	interface Body<T extends @Nullable Object, X extends Throwable> {

		T run() throws X;

	}

}
