package io.leaderelection.process;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class ShardPermissionsIT extends ArenaSuite {

	@Test
	void aReplicaIsUnreadyAndNamesTheRightsUntilItMayBothReadAndWrite() {
		Replica first = startRefused("list");
		this.arena.allow("coordination.k8s.io", "leases", "list", "watch");
		// The first would not repeat itself so soon.
		Replica second = startRefused("update");
		assertThat(first.probes()).isEqualTo("200 503");
		assertThat(this.arena.shards.spans()).isEmpty();

		this.arena.allowShards();
		this.arena.awaitEven(4);
		first.awaitProbes("200 200");
		second.awaitProbes("200 200");
	}

	private Replica startRefused(String verb) {
		Replica replica = this.arena.start(Application.sample()
			.withSource(RecordedShardWork.class)
			.with(Arena.QUICK)
			.with("--leader-election.shards=4"));
		replica.awaitOutput("Shards need the verbs list and watch on all leases in the namespace "
				+ this.arena.namespace + ", and get, create and update on the leases sample-app-shards, "
				+ "and sample-app-member-0 to sample-app-member-99");
		assertThat(replica.output()).contains(this.arena.namespace + ":app\" cannot " + verb);
		// By the next renewal, only the refusal can keep it unready.
		replica.awaitRole();
		this.arena.awaitRenewals(2);
		assertThat(replica.probes()).isEqualTo("200 503");
		return replica;
	}

}
