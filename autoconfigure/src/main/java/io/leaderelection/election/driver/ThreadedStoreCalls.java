package io.leaderelection.election.driver;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseStore;
import io.leaderelection.election.support.LogText;

/**
 * Calls a store on other threads.
 */
public final class ThreadedStoreCalls implements StoreCalls {

	private final Executor executor;

	private CompletableFuture<LeaseStore.Watch> watch = new CompletableFuture<>();

	public ThreadedStoreCalls(Executor executor) {
		this.executor = executor;
	}

	@Override
	public <A> void call(Supplier<A> call, Consumer<A> onAnswer, Consumer<? super Failure> onFailure) {
		try {
			this.executor.execute(() -> {
				try {
					onAnswer.accept(call.get());
				}
				catch (RuntimeException | LinkageError | OutOfMemoryError ex) {
					onFailure.accept(failure(ex));
				}
			});
		}
		catch (OutOfMemoryError noThread) {
			onFailure.accept(failure(noThread));
		}
	}

	private static Failure failure(Throwable ex) {
		return new Failure(Failure.Kind.FAILED, LogText.of(ex.toString()));
	}

	@Override
	public <U> void replaceWatch(Function<Consumer<U>, LeaseStore.Watch> open, Consumer<U> onUpdate,
			Consumer<? super Failure> onFailure) {
		closeWatch();
		call(() -> open.apply(onUpdate), this.watch::complete, onFailure);
	}

	/** One that is still being opened is closed as soon as it is open. */
	@Override
	public void closeWatch() {
		Threads.then(this.watch, (open) -> this.executor.execute(open::close));
		this.watch = new CompletableFuture<>();
	}

}
