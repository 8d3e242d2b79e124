package io.leaderelection.process;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import io.fabric8.kubernetes.api.model.authentication.TokenReviewBuilder;
import io.leaderelection.apps.consumer.ConsumerApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy.Mode;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class NetworkFaultIT extends ArenaSuite {

	private static final String REJOIN = "--leader-election.on-lost=rejoin";

	@Test
	void aLeaderThatIsCutOffIsRevokedBeforeItsSuccessorIsGranted() {
		this.arena.startSample(3, REJOIN);
		for (Mode fault : List.of(Mode.DROP, Mode.RESET, Mode.DROP_REPLIES)) {
			Replica leader = this.arena.leader();
			int term = this.arena.ledger.reigns().size();
			leader.proxy().set(fault);
			Ledger.Reign successor = this.arena.ledger.awaitReign(term + 1);
			assertThat(this.arena.ledger.awaitRevoked(term).revokedAt()).as(fault.name()).isLessThan(successor.start());
			leader.proxy().set(Mode.PASS);
		}
	}

	@Test
	void aLeaderWokenFromAPauseDoesNoWork() {
		this.arena.startSample(2, REJOIN);
		Replica leader = this.arena.leader();
		leader.signal("STOP");
		Ledger.Reign successor = this.arena.ledger.awaitReign(2);
		leader.signal("CONT");
		assertThat(this.arena.ledger.awaitRevoked(1).lastWork()).isLessThan(successor.start());
	}

	@Test
	@Tag("long")
	void slowTimingsSurviveARenewalOnAConnectionThatDiedSilently() {
		Replica leader = this.arena
			.startAll(1,
					Application.sample()
						.with("--leader-election.lease-duration=30s", "--leader-election.renew-deadline=25s",
								"--leader-election.retry-period=10s"))
			.get(0);
		Ledger.Reign term = this.arena.ledger.awaitReign(1);
		leader.proxy().silenceConnections();
		assertThat(this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(25)).token()).isEqualTo(term.token());
		// Two, if the connection died between a write and its reply: the second try then
		// conflicts.
		assertThat(leader.get("/actuator/metrics/leader.election.renewal.failures").at("/measurements/0/value").asInt())
			.isBetween(1, 2);
	}

	@Test
	void oneLeaderHoldsThroughSlowWritesAndThenADeadConnection() {
		this.arena.startAll(2, Application.sample());
		Replica leader = this.arena.leader();
		Ledger.Reign term = this.arena.ledger.awaitReign(1);
		leader.proxy().delayRequests(Duration.ofMillis(4500));
		Instant from = Instant.now();
		assertThat(this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(20)).token()).isEqualTo(term.token());
		assertThat(this.arena.server.requests(this.arena.namespace, from, from.plusSeconds(20)))
			.filteredOn((request) -> request.path("verb").asText().equals("update")
					&& request.at("/responseStatus/code").asInt() == 200
					&& !request.path("requestURI").asText().contains("dryRun"))
			.as("renewals, of which a quick server gets ten")
			.hasSizeBetween(3, 6);

		leader.proxy().delayRequests(Duration.ZERO);
		this.arena.awaitRenewals(3);
		leader.proxy().silenceConnections();
		assertThat(this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(10)).token()).isEqualTo(term.token());
	}

	@Test
	void aWildcardInNoProxyDoesNotStopTheElection() {
		Map<String, String> environment = new HashMap<>(this.arena.environment("exempt", null));
		environment.put("HTTPS_PROXY", "http://127.0.0.1:1");
		environment.put("NO_PROXY", "*.corp.example,127.0.0.1");
		Replica replica = this.arena.start("exempt",
				Application.outside(ConsumerApplication.class, "3.5.16", "starter").process(environment), null);
		replica.awaitOutput("The job ran");
		assertThat(this.arena.holder()).startsWith("exempt_");
	}

	@Test
	@Tag("long")
	void aFollowerWhoseWatchFellSilentReopensItAndTakesOver() {
		this.arena.startSample(2);
		Replica leader = this.arena.leader();
		Replica follower = this.arena.others(leader).get(0);
		follower.proxy().silenceConnections();
		follower.awaitOutput("works again");
		assertThat(this.arena.ledger.reigns()).hasSize(1);
		leader.terminate();
		assertThat(this.arena.ledger.awaitReign(2).name()).isEqualTo(follower.name());
	}

	@Test
	void aLeaderEmergesAfterTheApiServerRestartsAndNoFollowerSuffers() {
		this.arena.startSample(3);
		List<Replica> followers = this.arena.others(this.arena.leader());
		this.arena.server.restart();
		this.arena.leader();
		assertThat(followers).allSatisfy((follower) -> assertThat(follower.probes()).isEqualTo("200 200"));
	}

	@Test
	void theTokenCanRotate() {
		String old = this.arena.issueToken("old");
		this.arena.startAll(1, Application.sample());
		this.arena.issueToken("new");
		this.arena.admin.secrets().inNamespace(this.arena.namespace).withName("old").delete();
		Waits.await("the old token to die")
			.until(() -> !Boolean.TRUE.equals(this.arena.admin.tokenReviews()
				.create(new TokenReviewBuilder().withNewSpec().withToken(old).endSpec().build())
				.getStatus()
				.getAuthenticated()));
		this.arena.awaitRenewals(3);
		assertThat(this.arena.ledger.reigns()).singleElement().returns(null, Ledger.Reign::reason);
	}

}
