package io.leaderelection.runtime;

import java.util.function.Consumer;

import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.Reply;
import io.leaderelection.election.Request;

/**
 * A {@link LeaseStore} for a thread that must not block.
 */
public interface StoreCalls {

	/** Does the store's slow set-up, and then calls one of the two. */
	void open(Runnable onOpen, Consumer<Throwable> onFailure);

	void execute(Request request, Consumer<Reply> listener);

	void replaceWatch(long afterVersion, Consumer<Reply> listener);

	void closeWatch();

}
