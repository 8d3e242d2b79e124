package io.leaderelection.recipes;

import io.leaderelection.ShardTask;
import io.leaderelection.Shards;

import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration
class TenantSync {

	@Bean
	ShardTask syncTenants(Shards shards, Tenants tenants) {
		return (shard, term) -> {
			while (term.shouldContinue()) {
				for (String tenant : tenants.all()) {
					if (shards.shardOf(tenant) == shard && term.shouldContinue()) {
						tenants.sync(tenant, term.fencingToken());
					}
				}
				Thread.sleep(1000);
			}
		};
	}

}
