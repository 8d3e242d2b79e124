package io.leaderelection.process;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Test;

import org.springframework.util.StringUtils;

import static org.assertj.core.api.Assertions.assertThat;

class FailoverIT extends ArenaSuite {

	@Test
	void oneOfThreeLeadsAndSigtermAndSigkillHandOver() {
		this.arena.allow("", "events", "create");
		List<Replica> replicas = this.arena.startSample(3);
		Replica first = this.arena.leader();
		for (Replica replica : replicas) {
			replica.awaitProbes("200 200");
			assertThat(replica.get("/leader").path("leading").asBoolean()).isEqualTo(replica == first);
			assertThat(replica.get("/leader").path("leader").asText()).isEqualTo(this.arena.holder());
		}

		this.arena.awaitRenewals(2);
		Instant quietFrom = Instant.now();
		this.arena.awaitRenewals(4);
		first.terminate();
		Replica second = this.arena.replica(this.arena.ledger.awaitReign(2).name());
		assertThat(this.arena.ledger.awaitRevoked(1).reason()).isEqualTo("SHUTDOWN");
		assertNobodyPolledBeforeTheTakeover(quietFrom);
		assertThat(first.awaitExit()).isEqualTo(143);

		Waits.await("Events")
			.untilAsserted(
					() -> assertThat(this.arena.admin.v1().events().inNamespace(this.arena.namespace).list().getItems())
						.allMatch((event) -> event.getInvolvedObject()
							.getUid()
							.equals(this.arena.lease().get().getMetadata().getUid()))
						.extracting((event) -> event.getReason())
						.containsExactlyInAnyOrder("LeadershipGranted", "LeadershipRevoked", "LeadershipGranted"));

		second.kill();
		second.awaitExit();
		Instant lastRenewal = this.arena.lease().get().getSpec().getRenewTime().toInstant();
		this.arena.ledger.awaitReign(3);
		assertThat(this.arena.lease().get().getSpec().getAcquireTime().toInstant())
			.isAfter(lastRenewal.plus(Arena.QUICK_LEASE));
	}

	private void assertNobodyPolledBeforeTheTakeover(Instant from) {
		if (Project.isOnPath("etcd", "kube-apiserver")) {
			Instant takeover = this.arena.lease().get().getSpec().getAcquireTime().toInstant();
			List<JsonNode> requests = this.arena.server.requests(this.arena.namespace, from, takeover);
			assertThat(requests).filteredOn((request) -> request.at("/objectRef/resource").asText().equals("leases"))
				.extracting((request) -> request.path("verb").asText())
				.containsOnly("update");
			assertThat(requests)
				.anyMatch((request) -> request.at("/requestObject/spec/leaseDurationSeconds").asInt() == 1);
		}
	}

	@Test
	void withFollowersNotReadyOnlyTheLeaderIsAndReadinessMovesAfterADrain() {
		this.arena.startSample(2, "--leader-election.followers-ready=false", "--recorder.drain-millis=7000");
		Replica leader = this.arena.leader();
		Replica follower = this.arena.others(leader).get(0);
		leader.awaitProbes("200 200");
		assertThat(follower.probes()).isEqualTo("200 503");
		assertThat(follower.send("GET", "/actuator/health").statusCode()).isEqualTo(200);

		leader.terminate();
		follower.awaitProbes("200 200");
		Ledger.Reign drained = this.arena.ledger.awaitRevoked(1);
		assertThat(Duration.ofNanos(drained.lastWork() - drained.revokedAt()))
			.as("work during a drain longer than the lease")
			.isGreaterThan(Arena.QUICK_LEASE);
	}

	@Test
	void aRestartedProcessWithTheSameNameLeadsOnlyInANewTerm() {
		Application sample = Application.sample().with(Arena.QUICK);
		Replica first = this.arena.start("twin", sample, null);
		Ledger.Reign before = this.arena.ledger.awaitReign(1);
		this.arena.start("twin", sample, null).awaitRole();
		this.arena.awaitRenewals(2);
		assertThat(this.arena.ledger.reigns()).hasSize(1);
		first.kill();
		assertThat(this.arena.ledger.awaitReign(2).identity()).startsWith("twin_").isNotEqualTo(before.identity());
	}

	@Test
	void theAotProcessedSampleStillChoosesAtRunTime() {
		Application processed = Application.sample().withJvmOptions("-Dspring.aot.enabled=true");
		Replica on = this.arena.start(processed);
		Replica off = this.arena.start(processed.with("--leader-election.enabled=false"));
		for (Replica replica : List.of(on, off)) {
			replica.awaitOutput("Starting AOT-processed");
			replica.awaitOutput("Rotated the credential");
			replica.awaitProbes("200 200");
		}
		assertThat(this.arena.holder()).startsWith(on.name());
		assertThat(off.output()).contains("Leader election is off");
		Replica follower = this.arena
			.start(processed.with("--leader-election.followers-ready=false", "--sample.rotation-period=10ms"));
		follower.awaitRole();
		assertThat(follower.probes()).isEqualTo("200 503");
		this.arena.awaitRenewals(1);
		assertThat(follower.output()).doesNotContain("Rotated");
	}

	@Test
	void theSampleRefusesToOverwriteALaterTermsSecret() {
		this.arena.allow("", "secrets", "get", "create", "update");
		Replica leader = this.arena.startSample(1, "--sample.secret-name=credential", "--sample.rotation-period=200ms")
			.get(0);
		leader.awaitOutput("Rotated the credential");
		this.arena.admin.secrets()
			.inNamespace(this.arena.namespace)
			.withName("credential")
			.patch(PatchContext.of(PatchType.JSON_MERGE),
					"{\"metadata\":{\"annotations\":{\"sample.leaderelection.io/fencing-token\":\"999999999\"}}}");
		Waits.await("refusals").until(() -> StringUtils.countOccurrencesOf(leader.output(), "was refused") >= 3);
		assertThat(leader.get("/credential").path("fencingToken").asLong()).isEqualTo(999_999_999);
	}

	@Test
	void badConfigurationStopsStartupWithAReport() {
		Replica replica = this.arena.start(Application.sample().with("--leader-election.lease-duraton=20"));
		assertThat(replica.awaitExit()).isEqualTo(1);
		assertThat(replica.output()).contains("APPLICATION FAILED TO START", "leader-election.lease-duraton is set",
				"use one of: enabled");
	}

}
