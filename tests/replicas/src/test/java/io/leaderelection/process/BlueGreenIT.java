package io.leaderelection.process;

import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Ledger.Reign;
import io.leaderelection.harness.PodObjects;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.Waits;
import io.leaderelection.keyedrecorder.RecordedDueTimes;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static io.leaderelection.keyedrecorder.RecordedDueTimes.PERIOD_SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A promotion and its rollback, by relabelling pods. The two versions differ in their
 * count of shards. The arena fails the test if any tasks or shards overlap.
 */
@Tag("long")
class BlueGreenIT extends ArenaSuite {

	private static final int BLUE_SHARDS = 6;

	private static final int GREEN_SHARDS = 4;

	/** The keys, and the fixed job. */
	private static final int SCHEDULES = RecordedDueTimes.KEYS + 1;

	private int orders;

	@Test
	void thePreviewDoesNoWorkAndNoneOverlapsOrIsLost() {
		this.arena.allowShards();
		this.arena.allow("", "pods", "list", "watch");
		// The preview comes first, when the Lease is free.
		List<Replica> green = start("green", "preview", GREEN_SHARDS);
		green.forEach((replica) -> replica.awaitProbes("200 200"));
		assertThat(this.arena.holder()).isEmpty();
		List<Replica> blue = start("blue", "active", BLUE_SHARDS);
		this.arena.shards.awaitEven(BLUE_SHARDS, names(blue));
		assertThat(order(green.get(0))).contains("\"servedBy\":\"blue-");
		long first = awaitAllRunsAfter(0, blue);
		assertThat(runs(green)).isEmpty();
		assertThat(this.arena.ledger.reigns()).extracting(Reign::name).isSubsetOf(names(blue));
		assertThat(this.arena.shards.spans()).extracting(Span::name).isSubsetOf(names(blue));

		long owed = promoteWithAGap(blue, green);
		assertThat(awaitAllRunsAfter(owed - 1, green)).isEqualTo(owed);
		assertThat(order(blue.get(0))).contains("\"servedBy\":\"green-");

		rollBackUnderRequests(blue, green);
		long last = awaitAllRunsAfter(Instant.now().getEpochSecond(), blue);
		Map<String, List<Long>> dueTimes = runs(this.arena.running()).stream()
			.filter((run) -> run.due() >= first && run.due() <= last)
			.collect(Collectors.groupingBy(Run::key, Collectors.mapping(Run::due, Collectors.toList())));
		List<Long> all = LongStream.iterate(first, (due) -> due <= last, (due) -> due + PERIOD_SECONDS)
			.boxed()
			.toList();
		assertThat(dueTimes).hasSize(SCHEDULES)
			.allSatisfy((key, times) -> assertThat(times).as(key).containsExactlyInAnyOrderElementsOf(all));
	}

	/** Returns a time that fell due while there was no candidate. */
	private long promoteWithAGap(List<Replica> blue, List<Replica> green) {
		relabel(blue, "preview");
		Waits.await("all work to end")
			.until(() -> blue.stream()
				.noneMatch((replica) -> isCandidate(replica) || this.arena.holder().startsWith(replica.name()))
					&& this.arena.shards.spans().stream().allMatch(Span::ended));
		long owed = runs(blue).stream().mapToLong(Run::due).max().orElseThrow() + PERIOD_SECONDS;
		Waits.await("a due time").until(() -> Instant.now().getEpochSecond() > owed);
		assertThat(this.arena.running()).allMatch((replica) -> replica.probes().equals("200 200"));
		relabel(green, "active");
		this.arena.shards.awaitEven(GREEN_SHARDS, names(green));
		assertThat(this.arena.leader()).isIn(green);
		return owed;
	}

	private void rollBackUnderRequests(List<Replica> blue, List<Replica> green) {
		relabel(blue, "active");
		relabel(green, "preview");
		Waits.await("the rollback").until(() -> {
			for (Replica replica : this.arena.running()) {
				assertThat(replica.probes()).as(replica.name()).isEqualTo("200 200");
				order(replica);
			}
			return this.arena.shards.spread(BLUE_SHARDS, names(blue)).isEven();
		});
		assertThat(this.arena.leader()).isIn(blue);
	}

	private List<Replica> start(String version, String role, int shards) {
		Application application = Application.sample()
			.withPackageOf(RecordedDueTimes.class, RecordedShardWork.class)
			.with("--leader-election.pod.candidate-label=role=active", "--leader-election.shards=" + shards,
					"--leader-election.forwarding.wait=25s", "--recorder.drain-millis=500");
		return Stream.of(version + "-1", version + "-2").map((name) -> {
			PodObjects.create(this.arena, name);
			relabel(name, role);
			return this.arena.start(name, application, null);
		}).toList();
	}

	private void relabel(List<Replica> replicas, String role) {
		replicas.forEach((replica) -> relabel(replica.name(), role));
	}

	private void relabel(String pod, String role) {
		this.arena.admin.pods()
			.inNamespace(this.arena.namespace)
			.withName(pod)
			.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"metadata\": {\"labels\": {\"role\": \"" + role + "\"}}}");
	}

	private String order(Replica through) {
		HttpResponse<String> response = through.send("POST", "/tenants/tenant-" + this.orders++ + "/orders");
		assertThat(response.statusCode()).as(response::body).isEqualTo(200);
		return response.body();
	}

	private static boolean isCandidate(Replica replica) {
		return replica.get("/actuator/leaderelection").path("candidate").asBoolean();
	}

	/** Returns the first later due time for which these have run every schedule. */
	private static long awaitAllRunsAfter(long second, List<Replica> replicas) {
		return Waits.present("a run of every schedule",
				() -> runs(replicas).stream()
					.collect(Collectors.groupingBy(Run::due, Collectors.counting()))
					.entrySet()
					.stream()
					.filter((runs) -> runs.getKey() > second && runs.getValue() >= SCHEDULES)
					.map(Map.Entry::getKey)
					.min(Long::compare));
	}

	private static List<Run> runs(List<Replica> replicas) {
		List<Run> runs = new ArrayList<>();
		replicas.forEach((replica) -> replica.output()
			.lines()
			.filter((line) -> line.startsWith(RecordedDueTimes.MARK))
			.map((line) -> line.split(" "))
			.forEach((fields) -> runs.add(new Run(fields[1], Long.parseLong(fields[2])))));
		return runs;
	}

	private static List<String> names(List<Replica> replicas) {
		return replicas.stream().map(Replica::name).toList();
	}

	private record Run(String key, long due) {
	}

}
