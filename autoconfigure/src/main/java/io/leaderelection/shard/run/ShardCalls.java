package io.leaderelection.shard.run;

import java.util.function.Consumer;

import io.leaderelection.election.Reply;
import io.leaderelection.election.Request;
import io.leaderelection.shard.News;
import io.leaderelection.shard.ShardStore;

/**
 * A {@link ShardStore} for a thread that must not block.
 */
public interface ShardCalls {

	void execute(int place, Request request, Consumer<Reply> listener);

	void list(Consumer<News> listener);

	void replaceWatch(long afterVersion, Consumer<News> listener);

	void closeWatch();

}
