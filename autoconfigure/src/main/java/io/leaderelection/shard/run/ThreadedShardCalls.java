package io.leaderelection.shard.run;

import java.util.concurrent.Executor;
import java.util.function.Consumer;

import io.leaderelection.election.Reply;
import io.leaderelection.election.Request;
import io.leaderelection.runtime.BlockingCalls;
import io.leaderelection.shard.News;
import io.leaderelection.shard.ShardStore;

/**
 * Calls a {@link ShardStore} on other threads.
 */
public final class ThreadedShardCalls implements ShardCalls {

	private final ShardStore store;

	private final BlockingCalls calls;

	public ThreadedShardCalls(ShardStore store, Executor executor) {
		this.store = store;
		this.calls = new BlockingCalls(executor);
	}

	@Override
	public void execute(int place, Request request, Consumer<Reply> listener) {
		this.calls.call(() -> listener.accept(this.store.execute(place, request)), listener);
	}

	@Override
	public void list(Consumer<News> listener) {
		this.calls.call(() -> listener.accept(this.store.list()),
				(failure) -> listener.accept(new News.Failed(failure)));
	}

	@Override
	public void replaceWatch(long afterVersion, Consumer<News> listener) {
		this.calls.replaceWatch(() -> this.store.watch(afterVersion, listener),
				(failure) -> listener.accept(new News.Failed(failure)));
	}

	@Override
	public void closeWatch() {
		this.calls.closeWatch();
	}

}
