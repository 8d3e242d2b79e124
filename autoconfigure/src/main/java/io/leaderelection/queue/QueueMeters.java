package io.leaderelection.queue;

import java.util.concurrent.TimeUnit;

import io.leaderelection.election.context.Feature;
import io.leaderelection.queue.driver.QueueDriver;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;

/**
 * The meters of a queue. None has a tag for a key.
 */
record QueueMeters(QueueDriver driver) implements Feature.Meters {

	@Override
	public void register(MeterRegistry registry, Tags lease) {
		Tags tags = lease.and("name", this.driver.name());
		Gauge.builder("leader.election.queue.depth", this.driver, (queue) -> queue.status().depth())
			.description("Keys that wait for a worker")
			.tags(tags)
			.register(registry);
		TimeGauge
			.builder("leader.election.queue.wait", this.driver, TimeUnit.MILLISECONDS,
					(queue) -> queue.status().longestWait().toMillis())
			.description("How long the oldest key has been due without a run that succeeded")
			.tags(tags)
			.register(registry);
		Gauge.builder("leader.election.queue.failing", this.driver, (queue) -> queue.status().failing())
			.description("Keys whose last run threw")
			.tags(tags)
			.register(registry);
		FunctionCounter.builder("leader.election.queue.failures", this.driver, (queue) -> queue.status().failures())
			.description("Runs that threw")
			.tags(tags)
			.register(registry);
	}

}
