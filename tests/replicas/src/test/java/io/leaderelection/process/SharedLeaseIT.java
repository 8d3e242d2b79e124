package io.leaderelection.process;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.FaultProxy.Mode;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.peers.ClientJavaPeer;
import io.leaderelection.peers.Fabric8Peer;
import io.leaderelection.peers.KubeScheduler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class SharedLeaseIT extends ArenaSuite {

	@Test
	void theLeaderKeepsItsTermThroughEditsAndDeletions() {
		ObjectMeta metadata = new ObjectMetaBuilder().withName(Arena.LEASE)
			.addToLabels("team", "a")
			.addNewOwnerReference()
			.withApiVersion("v1")
			.withKind("Namespace")
			.withName(this.arena.namespace)
			.withUid(this.arena.admin.namespaces().withName(this.arena.namespace).get().getMetadata().getUid())
			.endOwnerReference()
			.build();
		this.arena.create(new LeaseBuilder().withMetadata(metadata).withNewSpec().endSpec().build());
		this.arena.startSample(3);
		String holder = this.arena.ledger.awaitReign(1).identity();
		for (int i = 0; i < 20; i++) {
			this.arena.patchLease("{\"metadata\":{\"annotations\":{\"note\":\"" + i + "\"}}}");
		}
		this.arena.awaitRenewals(2);
		ObjectMeta renewed = this.arena.lease().get().getMetadata();
		assertThat(renewed.getAnnotations()).containsEntry("note", "19");
		assertThat(renewed).returns(metadata.getLabels(), ObjectMeta::getLabels)
			.returns(metadata.getOwnerReferences(), ObjectMeta::getOwnerReferences);

		for (int i = 0; i < 5; i++) {
			this.arena.lease().delete();
			Waits.await("the recreated Lease").until(() -> this.arena.holder().equals(holder));
			this.arena.patchLease("{\"spec\":null}");
			Waits.await("the restored spec").until(() -> this.arena.holder().equals(holder));
		}
		assertThat(this.arena.ledger.reigns()).hasSize(1);

		Replica leader = this.arena.leader();
		leader.proxy().set(Mode.DROP);
		this.arena.lease().delete();
		assertThat(this.arena.ledger.awaitReign(2).name()).isNotEqualTo(leader.name());
	}

	@Test
	void aClearedHolderAndARestoredRecordAreWaitedOut() {
		this.arena.create(new LeaseBuilder().withMetadata(Arena.named(Arena.LEASE))
			.withNewSpec()
			.withLeaseDurationSeconds(3)
			.endSpec()
			.build());
		Replica replica = this.arena
			.start(Application.sample().with(Arena.QUICK).with("--leader-election.on-lost=rejoin"));
		replica.awaitOutput("Standing for");
		assertAcquiresAfter(1, Instant.now().plus(Arena.QUICK_LEASE.dividedBy(2)));

		Lease backup = this.arena.lease().get();
		this.arena.patchLease("{\"spec\":{\"holderIdentity\":\"successor\",\"leaseDurationSeconds\":600}}");
		replica.awaitOutput("Following successor");
		Instant restoredAt = Instant.now();
		this.arena.admin.resource(backup).unlock().update();
		assertAcquiresAfter(2, restoredAt.plus(Arena.QUICK_LEASE));
	}

	private void assertAcquiresAfter(int term, Instant time) {
		this.arena.ledger.awaitReign(term);
		assertThat(this.arena.lease().get().getSpec().getAcquireTime().toInstant()).isAfter(time);
	}

	@Test
	void aHolderWhoseClockIsFarBehindKeepsItsLease() {
		ZonedDateTime anHourAgo = ZonedDateTime.now(ZoneOffset.UTC).minusHours(1);
		this.arena.create(new LeaseBuilder().withMetadata(Arena.named(Arena.LEASE))
			.withNewSpec()
			.withHolderIdentity("slow")
			.withLeaseDurationSeconds(3)
			.withRenewTime(anHourAgo)
			.endSpec()
			.build());
		Replica follower = this.arena.start(Application.sample().with(Arena.QUICK));
		Waits.await("renewals that the follower sees")
			.pollInterval(Duration.ofMillis(300))
			.during(Duration.ofSeconds(7))
			.until(() -> {
				this.arena.patchLease(
						"{\"spec\":{\"renewTime\":\"" + DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSSX")
							.format(ZonedDateTime.now(ZoneOffset.UTC).minusHours(1)) + "\"}}");
				return follower.output().contains("Following slow");
			});
		assertThat(this.arena.ledger.reigns()).isEmpty();
		assertThat(this.arena.leader()).isSameAs(follower);
	}

	@ParameterizedTest
	@ValueSource(strings = { "client-go", "fabric8" })
	@Tag("long")
	void aForeignElectorSharesTheLeaseInBothDirections(String peer) {
		this.arena.allowOtherElectors();
		Replica ours = this.arena
			.startSample(1, "--leader-election.on-lost=rejoin",
					"--management.endpoint.leaderelection.access=unrestricted")
			.get(0);
		Replica theirs = start(peer);
		assertThat(this.arena.ledger.awaitWorkAfter(Arena.QUICK_LEASE.plusSeconds(2)).name()).isEqualTo(ours.name());

		ours.send("POST", "/actuator/leaderelection");
		assertThat(this.arena.ledger.awaitReign(2).name()).isEqualTo(theirs.name());
		this.arena.awaitRenewals(8);
		assertThat(this.arena.ledger.reigns()).hasSize(2);
		theirs.terminate();
		assertThat(this.arena.ledger.awaitReign(3).name()).isEqualTo(ours.name());

		Replica again = start(peer);
		ours.proxy().set(Mode.DROP);
		assertThat(this.arena.ledger.awaitReign(4).name()).isEqualTo(again.name());
		ours.proxy().set(Mode.PASS);
		again.kill();
		assertThat(this.arena.ledger.awaitReign(5).name()).isEqualTo(ours.name());
	}

	// This is why the guarantees assume that its duration is no shorter than ours.
	@Test
	@Tag("long")
	void clientJavaGoesByItsOwnDurationAndNotTheRecords() {
		this.arena.allowOtherElectors();
		ZonedDateTime now = ZonedDateTime.now(ZoneOffset.UTC);
		this.arena.create(new LeaseBuilder().withMetadata(Arena.named(Arena.LEASE))
			.withNewSpec()
			.withHolderIdentity("ours")
			.withLeaseDurationSeconds(3600)
			.withAcquireTime(now)
			.withRenewTime(now)
			.withLeaseTransitions(0)
			.endSpec()
			.build());
		Replica theirs = this.arena
			.start(Application.of(ClientJavaPeer.class).with("3", "2", "1", this.arena.kubeconfig(null).toString()));
		Waits.await("the early takeover").until(() -> this.arena.holder().equals(theirs.name()));
	}

	private Replica start(String peer) {
		return peer.equals("client-go")
				? KubeScheduler.start(this.arena, new FaultProxy(this.arena.server.port()), 6, 4, 1)
				: this.arena.startAll(1, Application.of(Fabric8Peer.class).with("6", "4", "1")).get(0);
	}

}
