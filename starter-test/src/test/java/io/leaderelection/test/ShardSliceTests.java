package io.leaderelection.test;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.TestLeadership;
import org.junit.jupiter.api.RepeatedTest;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.json.JsonTest;
import org.springframework.context.annotation.Import;

import static org.assertj.core.api.Assertions.assertThat;

@JsonTest(properties = "leader-election.shards=4")
@Import(ShardSliceTests.Tenants.class)
@AutoConfigureLeadership(leader = false)
class ShardSliceTests {

	// The second run sees what the first has left behind.
	@RepeatedTest(2)
	void aFollowerOwnsEveryShardAtTheStartOfEachTest(@Autowired Tenants tenants, @Autowired Shards shards,
			@Autowired Leadership leadership, @Autowired TestLeadership election) {
		assertThat(leadership.isLeader()).isFalse();
		assertThat(shards.owned()).hasSize(4);
		assertThat(tenants.sync("acme")).isEqualTo("ran");
		election.revoke("acme");
		assertThat(tenants.sync("acme")).isNull();
	}

	static class Tenants {

		@LeaderOnly(key = "#tenant")
		String sync(String tenant) {
			return "ran";
		}

	}

}
