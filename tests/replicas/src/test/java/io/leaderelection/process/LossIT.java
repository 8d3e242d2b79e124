package io.leaderelection.process;

import java.time.Instant;
import java.util.List;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class LossIT extends ArenaSuite {

	@ParameterizedTest
	@ValueSource(strings = { "exit", "fail-liveness", "rejoin" })
	void whenTheRoleBindingIsRemovedOnlyTheLeaderSuffers(String onLost) {
		this.arena.startSample(3, "--leader-election.on-lost=" + onLost);
		Replica leader = this.arena.leader();
		List<Replica> followers = this.arena.others(leader);
		followers.forEach((follower) -> follower.awaitProbes("200 200"));

		this.arena.unbind("lease");
		Ledger.Reign lost = this.arena.ledger.awaitRevoked(1);
		assertThat(lost.reason()).isEqualTo("LOST");
		assertThat(wallTime(lost.lastWork())).as("the last work")
			.isBefore(this.arena.lease().get().getSpec().getRenewTime().toInstant().plusMillis(4005));
		switch (onLost) {
			case "exit" -> assertThat(leader.awaitExit()).isEqualTo(1);
			case "fail-liveness" -> leader.awaitProbes("503 200");
			default -> assertThat(leader.probes()).isEqualTo("200 200");
		}
		for (Replica follower : followers) {
			follower.awaitOutput("bind this Role");
			assertThat(follower.probes()).isEqualTo("200 200");
		}

		this.arena.bind("lease");
		Replica next = this.arena.leader();
		if (onLost.equals("rejoin")) {
			this.arena.others(leader).forEach(Replica::terminate);
			Waits.await("the former leader to lead again")
				.until(() -> this.arena.ledger.awaitWork().name().equals(leader.name()));
		}
		else {
			assertThat(followers).contains(next)
				.allSatisfy((follower) -> assertThat(follower.output()).containsOnlyOnce("bind this Role"));
		}
		if (onLost.equals("fail-liveness")) {
			assertThat(leader.probes()).isEqualTo("503 200");
		}
	}

	private static Instant wallTime(long nanoTime) {
		return Instant.now().minusNanos(System.nanoTime() - nanoTime);
	}

	@Test
	void sigtermWhileALostLeaderIsClosingDoesNotDeadlock() {
		Replica leader = this.arena.startSample(1, "--recorder.close-millis=3000").get(0);
		this.arena.patchLease("{\"spec\":{\"holderIdentity\":\"usurper\"}}");
		leader.awaitOutput("The context is closing");
		leader.terminate();
		Waits.await("the exit").until(() -> !leader.isAlive());
		assertThat(leader.awaitExit()).isNotZero();
		assertThat(leader.output()).contains("Graceful shutdown complete");
	}

	@Test
	void withoutRbacFromTheStartAReplicaIsNotReadyAndSaysWhichRoleToAdd() {
		this.arena.unbind("lease");
		Replica replica = this.arena.start(Application.sample().with(Arena.QUICK));
		replica.awaitOutput("verbs: [");
		assertThat(replica.probes()).isEqualTo("200 503");
		assertThat(replica.output()).contains("system:serviceaccount:" + this.arena.namespace + ":app\" cannot list");

		String role = replica.output().replaceAll("(?s).*(apiVersion: rbac.*?update]).*", "$1");
		this.arena.bind(this.arena.admin.resource(role).create().getMetadata().getName());
		assertThat(this.arena.leader()).isSameAs(replica);
		replica.awaitProbes("200 200");
	}

}
