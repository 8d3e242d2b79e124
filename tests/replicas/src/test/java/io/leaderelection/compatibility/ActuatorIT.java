package io.leaderelection.compatibility;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Takes a replica of the last release and one of this build through the same roles, and
 * compares all that Actuator says about the election.
 */
@Tag("slow")
class ActuatorIT {

	private static final String[] SHOW_ALL = { "--management.endpoints.web.exposure.include=*",
			"--management.endpoint.leaderelection.access=unrestricted",
			"--management.endpoint.leaderjobs.access=unrestricted",
			"--management.endpoint.configprops.show-values=always",
			"--management.endpoint.health.show-details=always" };

	@Test
	void whatTheReleaseShowsIsStillShown() {
		assertThat(compare(ActuatorIT::observeEachRole)).contains("lost leaderelection/fault=text",
				"leader leader.election.transitions/availableTags[reason]/values[]=\"stepped_down\"",
				"follower info/leaderElection/role=\"follower\"", "properties/drainTimeout=\"PT9S\"");
	}

	@Test
	void whatItShowsOfShardsAndJobsIsStillShown() {
		assertThat(compare(ActuatorIT::observeShards)).contains(
				"owner leaderelection/shards/owners/replica-1/shards=\"0-3\"", "owner of a key/owner=\"replica-1\"",
				"owner leaderelection/schedules/daily/lastRun=time",
				"owner leader.election.work/availableTags[name]/values[]=\"keyed\"");
	}

	/** Checks that this build shows all that the release does, and returns that. */
	private static Set<String> compare(BiFunction<Arena, Application, Set<String>> observe) {
		Application before = OldProgram.of(Version.LAST, Build.of(Version.LAST)).with(SHOW_ALL);
		Application after = OldProgram.of(Version.LAST, Build.current()).with(SHOW_ALL);
		try (Arena first = new Arena(); Arena second = new Arena()) {
			CompletableFuture<Set<String>> released = CompletableFuture.supplyAsync(() -> observe.apply(first, before));
			assertThat(observe.apply(second, after)).containsAll(released.join());
			return released.join();
		}
	}

	private static Set<String> observeShards(Arena arena, Application application) {
		arena.allowShards();
		Replica replica = arena.startAll(1, application.with("--leader-election.shards=4", "--jobs.keyed=true")).get(0);
		replica.awaitOutput("The stuck key is due");
		Waits.await("a cart").until(() -> replica.send("POST", "/carts/acme").body().equals("[\"acme\"]"));
		Waits.await("a run of a key")
			.until(() -> replica.get("/actuator/leaderelection").at("/schedules/reports").hasNonNull("lastRun"));
		replica.awaitOutput("Synced acme");
		awaitJobs(replica, arena);
		Set<String> facts = new TreeSet<>();
		read("owner", replica, arena, facts);
		describe("owner of a key", replica.get("/actuator/leaderelection/owner?key=acme"), arena).forEach(facts::add);
		return facts;
	}

	/** Waits until the work that a new term starts has ended, and is recorded. */
	private static void awaitJobs(Replica replica, Arena arena) {
		replica.awaitOutput("The job ran");
		replica.awaitOutput("The task ran");
		Waits.await("the daily job's record").until(() -> {
			JsonNode daily = replica.get("/actuator/leaderelection").at("/schedules/daily");
			return daily.isMissingNode() || daily.hasNonNull("lastRun");
		});
		arena.awaitRenewals(1);
	}

	private static Set<String> observeEachRole(Arena arena, Application application) {
		arena.create(new LeaseBuilder().withMetadata(Arena.named(Arena.LEASE))
			.withNewSpec()
			.withHolderIdentity("other")
			.withLeaseDurationSeconds(600)
			.endSpec()
			.build());
		Replica replica = arena
			.startAll(1,
					application.with("--leader-election.on-lost=fail-liveness", "--leader-election.drain-timeout=9"))
			.get(0);
		replica.awaitProbes("200 200");
		Set<String> facts = new TreeSet<>();
		Facts.of("properties", replica.get("/actuator/configprops/leader-election").findValue("properties"))
			.filter((fact) -> !UpgradePage.hasStepFor(propertyOf(fact)))
			.forEach(facts::add);
		facts.add("step down " + replica.send("POST", "/actuator/leaderelection").body());
		read("follower", replica, arena, facts);

		arena.patchLease("{\"spec\": {\"holderIdentity\": \"\", \"leaseDurationSeconds\": 1}}");
		arena.ledger.awaitWork();
		awaitJobs(replica, arena);
		read("leader", replica, arena, facts);

		arena.unbind("lease");
		arena.ledger.awaitRevoked(1);
		Waits.await("liveness to fail").until(() -> replica.probes().startsWith("503"));
		read("lost", replica, arena, facts);
		return facts;
	}

	private static String propertyOf(String fact) {
		return fact.replaceAll("^properties/|=.*", "")
			.replace('/', '.')
			.replaceAll("[A-Z]", "-$0")
			.toLowerCase(Locale.ROOT);
	}

	private static void read(String role, Replica replica, Arena arena, Set<String> facts) {
		Map<String, JsonNode> pages = new HashMap<>();
		pages.put("leaderelection", replica.get("/actuator/leaderelection"));
		pages.put("leaderjobs", replica.get("/actuator/leaderjobs"));
		pages.put("info", replica.get("/actuator/info"));
		for (String health : List.of("health", "health/liveness", "health/readiness")) {
			pages.put(health, replica.get("/actuator/" + health));
		}
		for (JsonNode meter : replica.get("/actuator/metrics").path("names")) {
			if (meter.asText().startsWith("leader.")) {
				pages.put(meter.asText(), replica.get("/actuator/metrics/" + meter.asText()));
			}
		}
		pages.forEach((name, page) -> describe(role + " " + name, page, arena).forEach(facts::add));
	}

	/** A page's facts, without what differs from run to run or is only prose. */
	private static Stream<String> describe(String name, JsonNode page, Arena arena) {
		return Facts.of(name, page)
			// On a busy machine, any replica may show a request that has timed out.
			.filter((fact) -> name.startsWith("lost") || !fact.contains("/lastError="))
			.map((fact) -> fact.replace(arena.namespace, "namespace")
				.replaceAll("replica-1_[^\"/]*", "replica-1")
				.replaceAll("(/address=.*):[0-9]+", "$1:port")
				.replaceAll("=-?[0-9][-0-9.E]*$", "=number")
				.replaceAll("=\"\\d{4}-\\d\\d-\\d\\dT[^\"]*Z\"$", "=time")
				.replaceAll("/(description|lastError|fault|cause)=\".*", "/$1=text"));
	}

}
