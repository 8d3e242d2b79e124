package io.leaderelection.queue;

import java.util.concurrent.TimeUnit;

import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.queue.driver.QueueDriver;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * The meters of queues. None has a tag for a key.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterRegistry.class)
class QueueMetersConfiguration {

	@Bean
	ElectionMetrics.Part leaderElectionQueueMeters(QueueFeature feature) {
		return (registry, tags) -> feature.queues()
			.drivers()
			.forEach((queue) -> register(queue, registry, tags.and("name", queue.name())));
	}

	private static void register(QueueDriver driver, MeterRegistry registry, Tags tags) {
		Gauge.builder("leader.election.queue.depth", driver, (queue) -> queue.status().depth())
			.description("Keys that wait for a worker")
			.tags(tags)
			.register(registry);
		TimeGauge
			.builder("leader.election.queue.wait", driver, TimeUnit.MILLISECONDS,
					(queue) -> queue.status().longestWait().toMillis())
			.description("How long the oldest key has been due without a run that succeeded")
			.tags(tags)
			.register(registry);
		Gauge.builder("leader.election.queue.failing", driver, (queue) -> queue.status().failing())
			.description("Keys whose last run threw")
			.tags(tags)
			.register(registry);
		FunctionCounter.builder("leader.election.queue.failures", driver, (queue) -> queue.status().failures())
			.description("Runs that threw")
			.tags(tags)
			.register(registry);
	}

}
