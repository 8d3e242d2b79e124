package io.leaderelection.shards;

import io.leaderelection.Shards;
import io.leaderelection.consumers.TasksForKeys;
import io.leaderelection.election.config.ElectionPlan;
import io.leaderelection.election.context.ElectionHost;
import io.leaderelection.election.testing.SoloKeys;
import org.jspecify.annotations.Nullable;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/**
 * Wires shards. No condition decides on them, so that their property can still be set
 * after AOT processing. Spring takes a null bean for none.
 */
@Configuration(proxyBeanMethods = false)
class ShardsConfiguration {

	@Bean
	ShardsFeature leaderElectionShardsFeature(ElectionPlan plan, ElectionHost host) {
		return new ShardsFeature(plan, host);
	}

	@Bean
	@Nullable Shards leaderElectionShards(ShardsFeature feature, TasksForKeys tasks) {
		return feature.host().map((host) -> new CheckedShards(host.sharding(), tasks)).orElse(null);
	}

	@Bean
	@Lazy
	@Nullable SoloKeys leaderElectionSoloShards(ShardsFeature feature) {
		// A method reference would load the class while shards are off.
		return feature.host().map((host) -> host.solo()).orElse(null);
	}

	@Bean
	ShardUseCheck leaderElectionShardUseCheck(ConfigurableApplicationContext context, ElectionPlan plan) {
		return new ShardUseCheck(context, plan.shards() > 0);
	}

}
