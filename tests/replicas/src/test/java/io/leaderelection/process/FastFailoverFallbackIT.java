package io.leaderelection.process;

import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import io.leaderelection.peers.Fabric8Peer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("long")
class FastFailoverFallbackIT extends ArenaSuite {

	private static final String FAST = "--leader-election.fast-failover=true";

	@Test
	void withoutPermissionItSaysSoOnceAndWaitsForExpiry() {
		String signature = "{\"identity\":\"gone\",\"container\":{\"namespace\":\"" + this.arena.namespace
				+ "\",\"pod\":\"p\",\"podUid\":\"u\",\"id\":\"c\",\"aliveAt\":1}}";
		this.arena.create(new LeaseBuilder().withNewMetadata()
			.withName(Arena.LEASE)
			.addToAnnotations("leaderelection.io/holder", signature)
			.endMetadata()
			.withNewSpec()
			.withHolderIdentity("gone")
			.withLeaseDurationSeconds(5)
			.endSpec()
			.build());
		Replica replica = this.arena.startSample(1, FAST).get(0);
		assertThat(this.arena.leader()).isSameAs(replica);
		this.arena.awaitRenewals(4);
		assertThat(replica.output()).containsOnlyOnce("Fast failover needs").doesNotContain("names no container");
	}

	@Test
	void withAForeignHolderItSaysSoOnceAndWaitsForExpiry() {
		this.arena.allowOtherElectors();
		this.arena.allow("", "pods", "list", "watch");
		Replica foreign = this.arena.startAll(1, Application.of(Fabric8Peer.class).with("6", "4", "1")).get(0);
		Replica replica = this.arena.startSample(1, FAST).get(0);
		this.arena.awaitRenewals(5);
		foreign.kill();
		assertThat(this.arena.ledger.awaitReign(2).name()).isEqualTo(replica.name());
		assertThat(replica.output()).containsOnlyOnce("The leader " + foreign.name() + " names no container");
	}

}
