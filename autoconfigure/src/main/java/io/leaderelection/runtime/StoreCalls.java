package io.leaderelection.runtime;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import io.leaderelection.election.Failure;
import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.Reply;
import io.leaderelection.election.Request;

/**
 * Keeps the store's blocking calls, and whatever they throw, off the election's thread.
 */
final class StoreCalls {

	private final LeaseStore store;

	private final Executor executor = Threads.parallel("io");

	private @Nullable CompletableFuture<LeaseStore.Watch> watch;

	StoreCalls(LeaseStore store) {
		this.store = store;
	}

	void open() {
		this.store.open();
	}

	void execute(Request request, Consumer<Reply> listener) {
		this.executor.execute(() -> {
			try {
				listener.accept(this.store.execute(request));
			}
			catch (RuntimeException | LinkageError ex) {
				listener.accept(failure(ex));
			}
		});
	}

	void replaceWatch(long afterVersion, Consumer<Reply> listener) {
		closeWatch();
		this.watch = CompletableFuture.supplyAsync(() -> this.store.watch(afterVersion, listener), this.executor)
			.exceptionally((ex) -> {
				listener.accept(failure(ex));
				return () -> {
				};
			});
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	void closeWatch() {
		if (this.watch != null) {
			this.watch.thenAcceptAsync(LeaseStore.Watch::close, this.executor);
			this.watch = null;
		}
	}

	private static Failure failure(Throwable ex) {
		return new Failure(Failure.Kind.FAILED, LogText.of(ex.toString()));
	}

}
