package io.leaderelection.election.driver;

import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Request;

/**
 * Makes a store's blocking calls for a thread that must not block. What a call throws
 * comes back as a failure.
 */
public interface StoreCalls {

	<A> void call(Supplier<A> call, Consumer<A> onAnswer, Consumer<? super Failure> onFailure);

	default void execute(Request request, Function<Request, Reply> store, Consumer<Reply> listener) {
		call(() -> store.apply(request), listener, listener);
	}

	/**
	 * Closes the last watch, and opens another.
	 * @param open is given whom to report to
	 */
	<U> void replaceWatch(Function<Consumer<U>, LeaseStore.Watch> open, Consumer<U> onUpdate,
			Consumer<? super Failure> onFailure);

	void closeWatch();

}
