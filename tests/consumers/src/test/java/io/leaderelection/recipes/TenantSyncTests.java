package io.leaderelection.recipes;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import io.leaderelection.Shards;
import io.leaderelection.TestLeadership;
import io.leaderelection.test.AutoConfigureLeadership;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.test.annotation.DirtiesContext;

import static io.leaderelection.recipes.Pause.await;
import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(classes = { TenantSync.class, TenantSyncTests.Syncs.class }, webEnvironment = WebEnvironment.NONE,
		properties = "spring.config.import=classpath:recipes/shards.yaml")
@AutoConfigureLeadership
@DirtiesContext
class TenantSyncTests {

	@Test
	void aTenantIsSyncedOnlyWhileItsShardIsOwned(@Autowired TestLeadership election, @Autowired Shards shards,
			@Autowired Syncs syncs) {
		assertThat(shards.shardOf("acme")).isNotEqualTo(shards.shardOf("globex"));
		await().until(() -> syncs.tokens.size() == 2);

		election.revoke("acme");
		long before = syncs.tokens.remove("acme");
		// Two rounds, so that every other shard has had a turn.
		for (int round = 0; round < 2; round++) {
			syncs.tokens.remove("globex");
			await().until(() -> syncs.tokens.containsKey("globex"));
		}
		assertThat(syncs.tokens).doesNotContainKey("acme");

		election.grant("acme");
		await().until(() -> syncs.tokens.containsKey("acme"));
		assertThat(syncs.tokens.get("acme")).isGreaterThan(before);
	}

	static class Syncs implements Tenants {

		final Map<String, Long> tokens = new ConcurrentHashMap<>();

		@Override
		public List<String> all() {
			return List.of("acme", "globex");
		}

		@Override
		public void sync(String tenant, long fencingToken) {
			this.tokens.put(tenant, fencingToken);
		}

	}

}
