package io.leaderelection.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.ShardLedger.Spread;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.util.FileSystemUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

/**
 * Shards under faults. The tests share their processes: each begins with three replicas
 * at work, and fails if a key ever had two owners or a token that did not grow.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShardsIT {

	private static final String LABEL = "leaderelection.io/shards-of";

	private final Path stuck = Project.newDirectory("stuck");

	private Arena arena;

	private int count = 12;

	private Spread before;

	@BeforeAll
	void openArena() {
		this.arena = new Arena();
		this.arena.allowShards();
		System.out.println("ShardsIT keeps its logs in target/work/" + this.arena.namespace);
	}

	@BeforeEach
	void haveThreeReplicas() {
		this.arena.startAll(3 - this.arena.running().size(), application(this.count));
		this.before = awaitEvenAndAtWork();
	}

	@AfterEach
	void endFaultsAndCheckEveryKey() throws IOException {
		FileSystemUtils.deleteRecursively(this.stuck);
		this.arena.running().forEach((replica) -> replica.proxy().set(FaultProxy.Mode.PASS));
		this.arena.shards.assertNoOverlap();
	}

	@AfterAll
	void closeArena() {
		if (this.arena != null) {
			this.arena.close();
		}
	}

	@Test
	void aJoinAndTheLeadersLeaveMoveOnlyTheShardsThatTheyMust() {
		forgetEarlierDeaths();
		long joined = System.nanoTime();
		Replica joiner = this.arena.start(application(this.count));
		Spread withFour = awaitEvenAndAtWork();
		assertThat(termsSince(joined)).hasSize(this.count / 4).extracting(Span::name).containsOnly(joiner.name());

		Replica leader = this.arena.leader();
		long left = System.nanoTime();
		leader.terminate();
		assertThat(leader.awaitExit()).isEqualTo(143);
		assertOnlyTheseMoved(withFour.of(leader.name()), left);
	}

	@Test
	void aStuckShardStaysUntilItsWorkStopsAndHoldsBackNoOther() throws IOException {
		Replica leaver = follower();
		List<Span> terms = this.before.of(leaver.name());
		Path stuckShard = jam(terms.get(0));
		leaver.terminate();
		this.arena.shards.awaitSuccessors(terms.subList(1, terms.size()));
		this.arena.awaitRenewals(2);
		assertThat(this.arena.shards.spread(this.count, List.of(leaver.name())).terms())
			.containsOnlyKeys(terms.get(0).shard());

		Files.delete(stuckShard);
		assertThat(leaver.awaitExit()).isEqualTo(143);
		awaitEvenAndAtWork();
	}

	@Test
	void aKilledLeadersShardsMoveAndTheOthersCarryOn() {
		forgetEarlierDeaths();
		Replica leader = this.arena.leader();
		long killed = System.nanoTime();
		leader.kill();
		leader.awaitExit();
		assertOnlyTheseMoved(this.before.of(leader.name()), killed);
	}

	@Test
	void anOwnerThatIsCutOffLosesItsShardsAndGetsSomeBackWithoutARestart() {
		Replica owner = follower();
		owner.proxy().set(FaultProxy.Mode.DROP);
		this.arena.shards.awaitSuccessors(this.before.of(owner.name()));
		assertThat(owner.output()).contains("revoked (LOST)");
		assertThat(owner.probes()).isEqualTo("200 200");

		owner.proxy().set(FaultProxy.Mode.PASS);
		assertThat(awaitEvenAndAtWork().of(owner.name())).isNotEmpty();
	}

	@Test
	void anOwnerThatIsCutOffHaltsIfItsWorkWillNotStop() throws IOException {
		Replica owner = follower();
		jam(this.before.of(owner.name()).get(0));
		owner.proxy().set(FaultProxy.Mode.DROP);
		this.arena.shards.awaitSuccessors(this.before.of(owner.name()));
		Waits.await("the halt").until(() -> !owner.isAlive());
		assertThat(owner.awaitExit()).isOne();
		assertThat(owner.output().lines()).filteredOn((line) -> line.contains("Halting"))
			.singleElement(STRING)
			.contains("the task recordedShardWork of shard");
	}

	@Test
	void anOwnerThatWakesFromAPauseDoesNoMoreWorkInItsOldTerms() {
		Replica owner = follower();
		owner.signal("STOP");
		try {
			this.arena.shards.awaitSuccessors(this.before.of(owner.name()));
		}
		finally {
			owner.signal("CONT");
		}
		assertThat(awaitEvenAndAtWork().of(owner.name())).as(owner::output).isNotEmpty();
	}

	@ParameterizedTest
	@MethodSource("harmToTheTable")
	@Tag("long")
	void theTableRecovers(Consumer<Resource<Lease>> harm) {
		Resource<Lease> table = lease(Arena.LEASE + "-shards");
		long harmed = System.nanoTime();
		harm.accept(table);
		Waits.await("a sound table")
			.ignoreExceptions()
			.until(table::require, (lease) -> isLabelled(lease) && namesRealOwners(lease));
		assertThat(awaitEvenAndAtWork().names()).as("the replicas alive").hasSize(3);
		assertThat(termsSince(harmed)).as("terms, of which none may be wasted").hasSizeLessThanOrEqualTo(this.count);
	}

	Stream<Named<Consumer<Resource<Lease>>>> harmToTheTable() {
		return Stream.concat(harmToAnyLease(),
				Stream.of(Named.of("given to other owners", (table) -> table.edit((lease) -> {
					lease.getMetadata()
						.getAnnotations()
						.replaceAll((key, value) -> value.replace("replica-", "ghost-"));
					return lease;
				}))));
	}

	@ParameterizedTest
	@MethodSource("harmToAMember")
	@Tag("long")
	void aMemberRecovers(Consumer<Resource<Lease>> harm) {
		Replica owner = follower();
		harm.accept(lease(memberLeases(owner).get(0).getMetadata().getName()));
		Waits.await("the owner's member Lease").until(() -> !memberLeases(owner).isEmpty());
		assertThat(awaitEvenAndAtWork().names()).as("the replicas alive").hasSize(3);
	}

	Stream<Named<Consumer<Resource<Lease>>>> harmToAMember() {
		return Stream.concat(harmToAnyLease(),
				Stream.of(patch("cleared", "{\"spec\":{\"holderIdentity\":\"\",\"leaseDurationSeconds\":1}}"),
						patch("given to another holder", "{\"spec\":{\"holderIdentity\":\"ghost\"}}")));
	}

	private static Stream<Named<Consumer<Resource<Lease>>>> harmToAnyLease() {
		return Stream.of(Named.of("deleted", Resource::delete),
				patch("stripped of its label", "{\"metadata\":{\"labels\":null}}"));
	}

	private static Named<Consumer<Resource<Lease>>> patch(String name, String json) {
		return Named.of(name, (lease) -> lease.patch(PatchContext.of(PatchType.JSON_MERGE), json));
	}

	@Test
	void theCountChangesOnceWhenTheLastReplicaWithTheOldOneHasLeft() {
		int next = this.count + 4;
		long lastLeft = 0;
		for (Replica old : this.arena.running()) {
			this.arena.start(application(next));
			this.arena.awaitEven(this.count);
			lastLeft = System.nanoTime();
			old.terminate();
			old.awaitExit();
		}
		this.count = next;
		awaitEvenAndAtWork();
		List<Span> terms = this.arena.shards.spans().stream().filter((span) -> span.count() == next).toList();
		assertThat(terms).hasSize(next);
		assertThat(terms.get(0).start()).as("the start of the earliest").isGreaterThan(lastLeft);
	}

	private Application application(int shards) {
		return Application.sample()
			.withSource(RecordedShardWork.class)
			.with(Arena.QUICK)
			.with("--leader-election.shards=" + shards, "--recorder.stuck=" + this.stuck);
	}

	/**
	 * Replicas that saw a member die young in another test put newcomers on probation,
	 * and then move more shards when that ends.
	 */
	private void forgetEarlierDeaths() {
		List<Replica> witnesses = this.arena.running();
		witnesses.forEach(Replica::terminate);
		witnesses.forEach(Replica::awaitExit);
		haveThreeReplicas();
	}

	private Replica follower() {
		return this.arena.others(this.arena.leader()).get(0);
	}

	/** Makes a shard's work go on until the returned file is deleted. */
	private Path jam(Span term) throws IOException {
		return Files.createFile(Files.createDirectories(this.stuck).resolve(Integer.toString(term.shard())));
	}

	/** Waits for an even spread whose terms all outlast a renewal. */
	private Spread awaitEvenAndAtWork() {
		return Waits.await("a lasting spread").until(() -> {
			Spread first = this.arena.shards.spread(this.count, names());
			if (!first.isEven()) {
				return first;
			}
			long evenAt = System.nanoTime();
			this.arena.awaitRenewals(1);
			Spread later = this.arena.shards.spread(this.count, names());
			later.terms().values().removeIf((term) -> term.start() > evenAt || term.lastWork() < evenAt);
			return later;
		}, Spread::isEven);
	}

	private List<String> names() {
		return this.arena.running().stream().map(Replica::name).toList();
	}

	private void assertOnlyTheseMoved(List<Span> terms, long since) {
		awaitEvenAndAtWork();
		assertThat(termsSince(since)).extracting(Span::shard)
			.containsExactlyInAnyOrderElementsOf(terms.stream().map(Span::shard).toList());
	}

	private List<Span> termsSince(long time) {
		return this.arena.shards.spans().stream().filter((span) -> span.start() > time).toList();
	}

	private Resource<Lease> lease(String name) {
		return this.arena.admin.leases().inNamespace(this.arena.namespace).withName(name);
	}

	private List<Lease> memberLeases(Replica replica) {
		return this.arena.admin.leases()
			.inNamespace(this.arena.namespace)
			.withLabels(Map.of(LABEL, Arena.LEASE))
			.list()
			.getItems()
			.stream()
			.filter((lease) -> String.valueOf(lease.getSpec().getHolderIdentity()).startsWith(replica.name() + "_"))
			.toList();
	}

	private static boolean namesRealOwners(Lease table) {
		return Pattern.compile("owner \\d+ replica-").matcher(table.getMetadata().getAnnotations().toString()).find();
	}

	private static boolean isLabelled(Lease lease) {
		return lease.getMetadata().getLabels().containsKey(LABEL);
	}

}
