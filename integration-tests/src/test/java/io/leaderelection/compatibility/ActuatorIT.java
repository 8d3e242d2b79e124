package io.leaderelection.compatibility;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import org.junit.jupiter.api.Test;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Takes one replica of each version through the same roles, and compares all that
 * Actuator says about the election.
 */
class ActuatorIT {

	@Test
	void whatTheReleaseShowsIsStillShown() {
		Application before = OldProgram.on(Build.released());
		Application after = OldProgram.on(Build.current());
		try (Arena first = new Arena(); Arena second = new Arena()) {
			CompletableFuture<Set<String>> released = CompletableFuture.supplyAsync(() -> observe(first, before));
			assertThat(observe(second, after)).containsAll(released.join());
			assertThat(released.join()).contains("lost leaderelection/fault=text",
					"leader leader.election.transitions/availableTags[reason]/values[]=\"stepped_down\"",
					"follower info/leaderElection/role=\"follower\"", "properties/drainTimeout=\"PT9S\"");
		}
	}

	private static Set<String> observe(Arena arena, Application application) {
		arena.create(new LeaseBuilder().withMetadata(Arena.named(Arena.LEASE))
			.withNewSpec()
			.withHolderIdentity("other")
			.withLeaseDurationSeconds(600)
			.endSpec()
			.build());
		Replica replica = arena.startAll(1,
				application.with("--leader-election.on-lost=fail-liveness", "--leader-election.drain-timeout=9",
						"--management.endpoints.web.exposure.include=*",
						"--management.endpoint.leaderelection.access=unrestricted",
						"--management.endpoint.configprops.show-values=always",
						"--management.endpoint.health.show-details=always"))
			.get(0);
		replica.awaitProbes("200 200");
		Set<String> facts = new TreeSet<>();
		Facts.of("properties", replica.get("/actuator/configprops/leader-election").findValue("properties"))
			.forEach(facts::add);
		facts.add("step down " + replica.send("POST", "/actuator/leaderelection").body());
		read("follower", replica, arena, facts);

		arena.patchLease("{\"spec\": {\"holderIdentity\": \"\", \"leaseDurationSeconds\": 1}}");
		arena.ledger.awaitWork();
		read("leader", replica, arena, facts);

		arena.unbind("lease");
		arena.ledger.awaitRevoked(1);
		Waits.await("liveness to fail").until(() -> replica.probes().startsWith("503"));
		read("lost", replica, arena, facts);
		return facts;
	}

	private static void read(String role, Replica replica, Arena arena, Set<String> facts) {
		Map<String, JsonNode> pages = new HashMap<>();
		pages.put("leaderelection", replica.get("/actuator/leaderelection"));
		pages.put("info", replica.get("/actuator/info"));
		for (String health : List.of("health", "health/liveness", "health/readiness")) {
			pages.put(health, replica.get("/actuator/" + health));
		}
		for (JsonNode meter : replica.get("/actuator/metrics").path("names")) {
			if (meter.asText().startsWith("leader.")) {
				pages.put(meter.asText(), replica.get("/actuator/metrics/" + meter.asText()));
			}
		}
		pages.forEach((name, page) -> Facts.of(role + " " + name, page)
			.map((fact) -> fact.replace(arena.namespace, "namespace")
				.replaceAll("replica-1_[^\"]*", "replica-1")
				.replaceAll("=-?[0-9][-0-9.E]*$", "=number")
				.replaceAll("/(description|lastError|fault)=\".*", "/$1=text"))
			.forEach(facts::add));
	}

}
