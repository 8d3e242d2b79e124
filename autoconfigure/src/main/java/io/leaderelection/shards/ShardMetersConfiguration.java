package io.leaderelection.shards;

import io.leaderelection.election.actuate.ElectionMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;

import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Wires the meters of shards.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(MeterRegistry.class)
class ShardMetersConfiguration {

	@Bean
	ElectionMetrics.@Nullable Part leaderElectionShardMeters(ShardsFeature feature) {
		return feature.host().map((host) -> new ShardMeters(host.report())).orElse(null);
	}

}
