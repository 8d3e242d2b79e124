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
 * Keeps the store's blocking calls, and whatever they throw, off the election's loop.
 */
public final class ThreadedStoreCalls implements StoreCalls {

	private final LeaseStore store;

	private final Executor executor = Threads.parallel("io");

	private @Nullable CompletableFuture<LeaseStore.Watch> watch;

	public ThreadedStoreCalls(LeaseStore store) {
		this.store = store;
	}

	@Override
	public void open(Runnable onOpen, Consumer<Throwable> onFailure) {
		this.executor.execute(() -> {
			try {
				this.store.open();
				onOpen.run();
			}
			catch (Throwable ex) {
				onFailure.accept(ex);
			}
		});
	}

	@Override
	public void execute(Request request, Consumer<Reply> listener) {
		this.executor.execute(() -> {
			try {
				listener.accept(this.store.execute(request));
			}
			catch (RuntimeException | LinkageError ex) {
				listener.accept(failure(ex));
			}
		});
	}

	@Override
	public void replaceWatch(long afterVersion, Consumer<Reply> listener) {
		closeWatch();
		this.watch = CompletableFuture.supplyAsync(() -> watch(afterVersion, listener), this.executor);
	}

	private LeaseStore.Watch watch(long afterVersion, Consumer<Reply> listener) {
		try {
			return this.store.watch(afterVersion, listener);
		}
		catch (RuntimeException | LinkageError ex) {
			listener.accept(failure(ex));
			return () -> {
			};
		}
	}

	@Override
	@SuppressWarnings("FutureReturnValueIgnored")
	public void closeWatch() {
		if (this.watch != null) {
			this.watch.thenAcceptAsync(LeaseStore.Watch::close, this.executor);
			this.watch = null;
		}
	}

	private static Failure failure(Throwable ex) {
		return new Failure(Failure.Kind.FAILED, LogText.of(ex.toString()));
	}

}
