package io.leaderelection.process;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Etcd;
import io.leaderelection.harness.FaultProxy.Mode;
import io.leaderelection.harness.Ledger.Reign;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A restore of etcd brings back a former leader's own record, while its successor is cut
 * off and still at work. The Lease must outlast the restore, so this takes minutes and
 * runs only with {@code -Dfaults=slow}.
 */
@EnabledIfSystemProperty(named = "faults", matches = "slow")
class EtcdRestoreIT {

	private static final Duration LEASE = Duration.ofSeconds(60);

	// Not an ArenaSuite, which demands that tokens grow.
	@AutoClose("stop")
	private final Arena arena = new Arena();

	@ParameterizedTest(name = "versions have caught up: {0}")
	@ValueSource(booleans = { false, true })
	void aFormerLeaderWaitsOutItsOwnRestoredRecord(boolean caughtUp) {
		Etcd etcd = Etcd.of(this.arena.server);
		this.arena.startAll(2, Application.sample()
			.with("--leader-election.lease-duration=" + LEASE.toSeconds(), "--leader-election.renew-deadline=55",
					"--leader-election.on-lost=rejoin", "--management.endpoint.leaderelection.access=unrestricted"));
		Replica former = this.arena.leader();
		Path snapshot = etcd.snapshot();
		// More than a starting API server writes by itself.
		writeUntilPast(leaseVersion() + 100);
		former.send("POST", "/actuator/leaderelection");
		Replica successor = this.arena.replica(this.arena.ledger.awaitReign(2).name());
		assertThat(successor).isNotSameAs(former);
		former.awaitOutput("Following " + successor.name());

		successor.proxy().set(Mode.DROP);
		former.proxy().set(Mode.RESET);
		long lastVersion = leaseVersion();
		etcd.restore(snapshot);
		assertThat(this.arena.holder()).isEqualTo(this.arena.ledger.awaitReign(1).identity());
		if (caughtUp) {
			// As in a busy cluster, or after a restore with a revision bump.
			writeUntilPast(lastVersion);
		}
		Instant reconnected = Instant.now();
		former.proxy().set(Mode.PASS);

		Waits.await("a read of the restored Lease").until(() -> hasReadSince(reconnected));
		assertThat(this.arena.ledger.awaitReign(2).reason()).as("the end of the successor's term, so far").isNull();
		Reign third = this.arena.ledger.awaitReign(3);
		Reign second = this.arena.ledger.awaitRevoked(2);
		assertThat(third.name()).isEqualTo(former.name());
		assertThat(Duration.ofNanos(third.start() - second.lastWork())).as("the gap between the leaders").isPositive();
		assertThat(this.arena.lease().get().getSpec().getAcquireTime().toInstant()).isAfter(reconnected.plus(LEASE));
		assertThat(third.token() > second.token()).as("the token grew").isEqualTo(caughtUp);
		this.arena.awaitRenewals(2);
	}

	private long leaseVersion() {
		return Long.parseLong(this.arena.lease().get().getMetadata().getResourceVersion());
	}

	private void writeUntilPast(long version) {
		long reached;
		do {
			reached = Long.parseLong(this.arena
				.create(new ConfigMapBuilder().withNewMetadata().withGenerateName("filler-").endMetadata().build())
				.getMetadata()
				.getResourceVersion());
		}
		while (reached <= version);
	}

	private boolean hasReadSince(Instant time) {
		return this.arena.server.requests(this.arena.namespace, time, Instant.now())
			.stream()
			.anyMatch((request) -> request.path("verb").asText().equals("list")
					&& request.at("/objectRef/resource").asText().equals("leases")
					&& request.at("/responseStatus/code").asInt() == 200);
	}

}
