package io.leaderelection.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardWork;
import io.leaderelection.shardrecorder.TroubledTasks;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What runs while a key or a replica is in trouble. The tests share two healthy replicas,
 * and fail if a key ever had two owners.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Tag("long")
class AvailabilityIT {

	private static final int COUNT = 12;

	private final Path trouble = Project.newDirectory("trouble");

	private Arena arena;

	private Application application;

	private List<Replica> healthy;

	@BeforeAll
	void startTwoReplicas() {
		this.arena = new Arena();
		this.arena.allowShards();
		System.out.println("AvailabilityIT keeps its logs in target/work/" + this.arena.namespace);
		this.application = troubled(Arena.QUICK);
		this.healthy = this.arena.startAll(2, this.application);
	}

	private Application troubled(String... timings) {
		return Application.sample()
			.with("--recorder.trouble=" + this.trouble, "--leader-election.shards=" + COUNT)
			.with(timings)
			.withSource(RecordedShardWork.class, TroubledTasks.class);
	}

	@AfterEach
	void stopTheOthers() {
		this.arena.running().stream().filter((replica) -> !this.healthy.contains(replica)).forEach((replica) -> {
			replica.terminate();
			replica.awaitExit();
		});
		this.arena.shards.assertNoOverlap();
	}

	@AfterAll
	void closeArena() {
		if (this.arena != null) {
			this.arena.close();
		}
	}

	@Test
	void aKeyThatAlwaysThrowsMovesItsShardOnceAndIsNamed() throws IOException {
		awaitOnTheHealthy();
		long poisoned = System.nanoTime();
		Path poison = Files.createFile(this.trouble.resolve(TroubledTasks.POISON));
		Replica owner = Waits.present("a fourth failure in a row",
				() -> this.healthy.stream()
					.filter((replica) -> failure(replica).path("failures").asInt() >= 4)
					.findAny());
		assertThat(failure(owner).path("key").asText()).isEqualTo(TroubledTasks.POISON);
		assertThat(owner.output()).contains("for the key 'poison' of shard");
		assertThat(termsSince(poisoned)).as("its shard's, and one to even out").hasSizeBetween(1, 2);
		assertThat(this.arena.shards.spread(COUNT, names(this.healthy)).isEven()).isTrue();
		Files.delete(poison);
		Waits.await("the key to run well").until(() -> failure(owner).isMissingNode());
		assertThat(termsSince(poisoned)).hasSizeBetween(1, 2);
	}

	@Test
	void aReplicaGetsNoShardWhileItIsUnreadyOrBrokenAndItsShareOnceItHasRecovered() throws IOException {
		awaitOnTheHealthy();
		Path migrating = Files.createFile(this.trouble.resolve(TroubledTasks.MIGRATING + "odd"));
		Path broken = Files.createFile(this.trouble.resolve(TroubledTasks.BROKEN + "odd"));
		long started = System.nanoTime();
		Replica odd = this.arena.start("odd", this.application, null);
		Waits.await("its membership").until(() -> state(this.healthy.get(0)).at("/shards/owners").size() == 3);
		this.arena.awaitRenewals(3);
		assertThat(state(odd).at("/shards/rank").asText()).isEqualTo("unready");
		assertThat(termsSince(started)).isEmpty();

		Files.delete(migrating);
		odd.awaitOutput("tasks that fail on it run well on other replicas");
		awaitOnTheHealthy();
		assertThat(meter(odd, "shards.failing")).isOne();
		assertThat(odd.probes()).isEqualTo("200 200");
		long settled = System.nanoTime();
		Waits.await("a trial, and its end").until(() -> termsSince(settled).size() >= 2);
		awaitOnTheHealthy();
		assertThat(termsSince(settled)).hasSize(2)
			.extracting(Span::shard)
			.containsOnly(termsSince(settled).get(0).shard());

		Files.delete(broken);
		this.arena.awaitEven(COUNT);
		assertThat(meter(odd, "shards.failing")).isZero();
	}

	/** Kubernetes deletes an old replica as soon as a new one is ready. */
	@Test
	void aNewReplicaIsReadyOnlyOnceItsLeaseSaysThatItIsAble() throws IOException {
		Path migrating = Files.createFile(this.trouble.resolve(TroubledTasks.MIGRATING + "far"));
		FaultProxy proxy = new FaultProxy(this.arena.server.port());
		// With quick timings a request could time out, which would end the wait.
		Replica far = this.arena.start("far", troubled("--leader-election.lease-duration=45",
				"--leader-election.renew-deadline=30", "--leader-election.retry-period=6"), proxy);
		Waits.await("its membership").until(() -> memberLeaseOf(far).contains("unready"));
		proxy.delayRequests(Duration.ofSeconds(2));
		Files.delete(migrating);
		far.awaitProbes("200 200");
		assertThat(memberLeaseOf(far)).isNotEmpty().doesNotContain("unready");
		proxy.delayRequests(Duration.ZERO);
	}

	private String memberLeaseOf(Replica replica) {
		return leasesOf(replica).stream()
			.filter((lease) -> lease.getMetadata().getName().contains("-member-"))
			.map((lease) -> lease.getMetadata().getAnnotations().toString())
			.collect(Collectors.joining());
	}

	private List<Lease> leasesOf(Replica replica) {
		return this.arena.admin.leases()
			.inNamespace(this.arena.namespace)
			.list()
			.getItems()
			.stream()
			.filter((lease) -> lease.getSpec().getHolderIdentity().startsWith(replica.name() + "_"))
			.toList();
	}

	@Test
	void aReplicaThatCannotListOrWatchLeavesItsShardsToTheOthers() throws IOException {
		FaultProxy proxy = new FaultProxy(this.arena.server.port());
		Replica deaf = this.arena.start("deaf",
				this.application.process(environmentWithAnAccountOfItsOwn("deaf", proxy)), proxy);
		this.arena.awaitEven(COUNT);
		this.arena.unbind("deaf-reads");
		// A watch is authorized only as it opens. No write is on its way just after one.
		List<Lease> before = leasesOf(deaf);
		Waits.await("a renewal").until(() -> !leasesOf(deaf).equals(before));
		Waits.pause(Duration.ofMillis(200));
		proxy.set(FaultProxy.Mode.RESET);
		proxy.set(FaultProxy.Mode.PASS);

		awaitOnTheHealthy();
		assertThat(deaf.output()).contains("cannot list or watch the others",
				"(STEPPED_DOWN): this replica cannot see the table");
		assertThat(meter(deaf, "shards.failing")).isOne();
		assertThat(meter(deaf, "shards.unowned")).as("which must hide no other replica's figure").isEqualTo(COUNT);
	}

	private Map<String, String> environmentWithAnAccountOfItsOwn(String name, FaultProxy proxy) throws IOException {
		this.arena.create(new ServiceAccountBuilder().withMetadata(Arena.named(name)).build());
		this.arena.create(new RoleBuilder().withMetadata(Arena.named("writes"))
			.addNewRule()
			.withApiGroups("coordination.k8s.io")
			.withResources("leases")
			.withVerbs("create", "update")
			.endRule()
			.build());
		Map.of("-lease", "lease", "-reads", "shards", "-writes", "writes")
			.forEach((suffix,
					role) -> this.arena.create(new RoleBindingBuilder().withMetadata(Arena.named(name + suffix))
						.withNewRoleRef("rbac.authorization.k8s.io", "Role", role)
						.addNewSubject("", "ServiceAccount", name, this.arena.namespace)
						.build()));
		String token = this.arena.admin.serviceAccounts()
			.inNamespace(this.arena.namespace)
			.withName(name)
			.tokenRequest()
			.getStatus()
			.getToken();
		Map<String, String> environment = new HashMap<>(this.arena.environment(name, proxy));
		environment.put("KUBERNETES_AUTH_SERVICEACCOUNT_TOKEN",
				Files.writeString(this.trouble.resolve("token"), token).toString());
		return environment;
	}

	private void awaitOnTheHealthy() {
		this.arena.shards.awaitEven(COUNT, names(this.healthy));
	}

	private static List<String> names(List<Replica> replicas) {
		return replicas.stream().map(Replica::name).toList();
	}

	private List<Span> termsSince(long time) {
		return this.arena.shards.spans().stream().filter((span) -> span.start() > time).toList();
	}

	private static JsonNode state(Replica replica) {
		return replica.get("/actuator/leaderelection");
	}

	private static JsonNode failure(Replica replica) {
		return state(replica).at("/work/failingTasks/list/0");
	}

	private static int meter(Replica replica, String name) {
		return replica.get("/actuator/metrics/leader.election." + name).at("/measurements/0/value").asInt(-1);
	}

}
