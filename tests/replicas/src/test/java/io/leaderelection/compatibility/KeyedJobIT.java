package io.leaderelection.compatibility;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.keyedrecorder.RecordedKeyedJob;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A keyed job through a kill, a partition, a time in which only a release plans and owns
 * shards, a rolling update that changes their count, a time with no replica, and a
 * rollback.
 */
@Tag("slow")
class KeyedJobIT extends ArenaSuite {

	private static final long PERIOD = RecordedKeyedJob.PERIOD.toMillis();

	private final List<Replica> replicas = new ArrayList<>();

	@Test
	void withTheLastRelease() {
		Application released = withJob(OldProgram.of(Version.LAST, Build.of(Version.LAST)));
		noDueTimeIsLostNoKeyOverlapsAndOnlyACrashRepeatsARun(released, released);
	}

	@Tag("long")
	@Test
	void withAReleaseThatHasNoKeyedJobs() {
		noDueTimeIsLostNoKeyOverlapsAndOnlyACrashRepeatsARun(
				OldProgram.of(Version.V0_2_0, Build.of(Version.V0_2_0)).withSource(RecordedShardWork.class), current());
	}

	private void noDueTimeIsLostNoKeyOverlapsAndOnlyACrashRepeatsARun(Application first, Application afterAll) {
		this.arena.allowShards();
		Replica old = start(first, 6);
		old.awaitRole();
		Replica killed = start(current(), 6);
		Replica cutOff = start(current(), 6);
		this.arena.awaitEven(6);
		awaitRuns(killed);
		awaitRuns(cutOff);
		long begun = System.currentTimeMillis();
		this.arena.awaitRenewals(2);

		killed.kill();
		cutOff.proxy().set(FaultProxy.Mode.DROP);
		this.arena.shards.awaitEven(6, List.of(old.name()));
		long healed = System.currentTimeMillis();
		cutOff.proxy().set(FaultProxy.Mode.PASS);
		Replica updated = start(current(), 4);
		this.arena.awaitEven(6);
		awaitRuns(updated);

		stop(old);
		this.arena.awaitEven(6);
		stop(cutOff);
		this.arena.awaitEven(4);
		awaitRuns(updated);
		stop(updated);
		Replica last = start(afterAll, 4);
		last.awaitRole();
		long end = System.currentTimeMillis();
		Waits.await("a new due time of each key")
			.until(() -> runsOf(last).filter((run) -> run.due() > end)
				.map(Run::key)
				.distinct()
				.count() == RecordedKeyedJob.KEYS);
		stop(last);

		this.replicas.stream()
			.flatMap(KeyedJobIT::runsOf)
			.sorted(Comparator.comparingLong(Run::from))
			.collect(Collectors.groupingBy(Run::key))
			.forEach((key, runs) -> {
				assertThat(runs.get(0).due()).as("the first due time of %s", key).isLessThanOrEqualTo(begun + PERIOD);
				for (int i = 1; i < runs.size(); i++) {
					Run former = runs.get(i - 1);
					Run run = runs.get(i);
					assertThat(run.from()).as("%s overlaps %s", run, former).isGreaterThan(former.until());
					assertThat(run.due() - PERIOD).as("a due time is lost between %s and %s", former, run)
						.isLessThanOrEqualTo(former.startedAt());
					boolean crashed = former.replica() == killed
							|| (former.replica() == cutOff && former.startedAt() < healed);
					assertThat(run.due() > former.due() || crashed).as("%s repeats %s", run, former).isTrue();
				}
			});
		assertThat(this.arena.lease().require().getMetadata().getAnnotations().get("leaderelection.io/sweeps"))
			.hasSizeLessThan(1500);
	}

	private static Application current() {
		return withJob(Application.sample().with(Arena.QUICK));
	}

	private static Application withJob(Application application) {
		return application.withPackageOf(RecordedKeyedJob.class, RecordedShardWork.class);
	}

	private Replica start(Application application, int shards) {
		Replica replica = this.arena.start(application.with("--leader-election.shards=" + shards));
		this.replicas.add(replica);
		return replica;
	}

	private static void stop(Replica replica) {
		replica.terminate();
		replica.awaitExit();
	}

	private static void awaitRuns(Replica replica) {
		long before = runsOf(replica).count();
		Waits.await("runs on " + replica.name()).until(() -> runsOf(replica).count() > before + 10);
	}

	private static Stream<Run> runsOf(Replica replica) {
		return replica.output()
			.lines()
			.filter((line) -> line.startsWith(RecordedKeyedJob.MARK))
			.map((line) -> line.split(" "))
			.map((fields) -> new Run(replica, fields[1], Long.parseLong(fields[2]), Long.parseLong(fields[3]),
					Long.parseLong(fields[4]), Long.parseLong(fields[5])));
	}

	/** The last two times are on the monotonic clock. */
	private record Run(Replica replica, String key, long due, long startedAt, long from, long until) {
	}

}
