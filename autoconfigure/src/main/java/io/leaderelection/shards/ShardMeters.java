package io.leaderelection.shards;

import java.util.function.ToDoubleFunction;

import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.context.Feature;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;

/**
 * The meters of shards. None has a tag for a shard or a key, so their number is fixed.
 */
record ShardMeters(ShardReport shards) implements Feature.Meters {

	@Override
	public void register(MeterRegistry registry, Tags tags) {
		gauge("count", "Shards in force", ShardReport::count).tags(tags).register(registry);
		gauge("owned", "Shards that this replica leads", ShardReport::owned).tags(tags).register(registry);
		gauge("unowned", "Shards that no live replica has reported running", ShardReport::unowned).tags(tags)
			.register(registry);
		gauge("members", "Replicas that can be given shards", ShardReport::members).tags(tags).register(registry);
		gauge("failing", "1 if this replica is failing, or cannot see the table",
				(report) -> report.isFailing() ? 1 : 0)
			.tags(tags)
			.register(registry);
		for (String reason : ElectionMetrics.REASONS) {
			FunctionCounter
				.builder("leader.election.shards.transitions", this.shards, (report) -> report.transitions(reason))
				.description("Shards' terms begun and ended")
				.tags(tags)
				.tag("reason", reason)
				.register(registry);
		}
	}

	private Gauge.Builder<ShardReport> gauge(String name, String description, ToDoubleFunction<ShardReport> value) {
		return Gauge.builder("leader.election.shards." + name, this.shards, value).description(description);
	}

}
