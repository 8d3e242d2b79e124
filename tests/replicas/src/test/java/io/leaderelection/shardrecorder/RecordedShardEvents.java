package io.leaderelection.shardrecorder;

import io.leaderelection.Leadership;
import io.leaderelection.ShardGrantedEvent;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.Shards;
import io.leaderelection.Term;

import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/**
 * Added to an application from outside, to report its shards with no thread for each.
 */
public class RecordedShardEvents {

	private final Leadership leadership;

	private final Shards shards;

	public RecordedShardEvents(Leadership leadership, Shards shards) {
		this.leadership = leadership;
		this.shards = shards;
	}

	@Order(Ordered.HIGHEST_PRECEDENCE)
	@EventListener(ApplicationReadyEvent.class)
	void ready() {
		ShardRecorder.ready(this.leadership.identity());
	}

	@EventListener
	void granted(ShardGrantedEvent event) {
		long time = System.nanoTime();
		if (event.term().isValid()) {
			recorder(event.shard(), event.term()).worked(time);
		}
	}

	@EventListener
	void revoked(ShardRevokedEvent event) {
		recorder(event.shard(), event.term()).ended();
	}

	private ShardRecorder recorder(int shard, Term term) {
		return new ShardRecorder(this.leadership.identity(), this.shards.count(), shard, term.fencingToken());
	}

}
