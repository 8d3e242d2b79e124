package io.leaderelection.compatibility;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Replicas with shards and jobs go from a release to this build and back, one at a time.
 * So each version's leader gives shards to the other's members, and takes over its table
 * and its jobs. The arena fails the test if the leaders' or a key's work overlaps, or a
 * fencing token does not grow.
 */
@Tag("slow")
class RollingUpgradeIT extends ArenaSuite {

	private static final int SHARDS = 6;

	private static final Pattern DUE = Pattern.compile("The endless job is due at \\S+\\.");

	private static final String ADD_JOB = "--jobs.added=true";

	private Version program;

	@Test
	void withTheLastRelease() {
		shareTheShardsAndTheJobsProgress(Version.LAST);
	}

	@Tag("long")
	@Test
	void withTheFirstReleaseThatHadShards() {
		shareTheShardsAndTheJobsProgress(Version.V0_2_0);
	}

	private void shareTheShardsAndTheJobsProgress(Version version) {
		this.program = version;
		Build released = Build.of(version);
		this.arena.allowShards();
		Replica oldLeader = join(released);
		Replica oldMember = join(released);
		oldLeader.awaitOutput("The daily job ran");
		String cutShort = firstDue(oldLeader);

		Replica newLeader = join(Build.current(), ADD_JOB);
		stop(oldMember);
		stop(oldLeader);
		assertThat(this.arena.ledger.awaitReign(2).name()).isEqualTo(newLeader.name());
		assertThat(firstDue(newLeader)).isEqualTo(cutShort);
		newLeader.awaitOutput("The added job ran");
		newLeader.awaitOutput("Synced acme");

		Replica newMember = join(Build.current(), ADD_JOB);
		Replica rolledBack = join(released, ADD_JOB);
		stop(newMember);
		List<JsonNode> lastRuns = lastRuns(newLeader);
		newLeader.kill();
		newLeader.awaitExit();
		assertThat(this.arena.ledger.awaitReign(3).name()).isEqualTo(rolledBack.name());
		this.arena.awaitEven(SHARDS);
		assertThat(firstDue(rolledBack)).isEqualTo(cutShort);
		assertThat(lastRuns(rolledBack)).isEqualTo(lastRuns);
		assertThat(newLeader.output()).doesNotContain("The daily job ran");
		assertThat(rolledBack.output()).doesNotContain("The daily job ran", "The added job ran");
	}

	private Replica join(Build build, String... arguments) {
		Replica replica = this.arena
			.startAll(1,
					OldProgram.of(this.program, build)
						.withSource(RecordedShardWork.class)
						.with("--leader-election.shards=" + SHARDS, "--jobs.endless=* * * * * *",
								"--management.endpoints.web.exposure.include=leaderelection")
						.with(arguments))
			.get(0);
		this.arena.awaitEven(SHARDS);
		return replica;
	}

	private void stop(Replica replica) {
		replica.terminate();
		replica.awaitExit();
		this.arena.awaitEven(SHARDS);
	}

	private static String firstDue(Replica leader) {
		return Waits.present("a run of the endless job on " + leader.name(),
				() -> DUE.matcher(leader.output()).results().map(MatchResult::group).findFirst());
	}

	private static List<JsonNode> lastRuns(Replica replica) {
		JsonNode jobs = replica.get("/actuator/leaderelection").required("schedules");
		return List.of(jobs.required("daily").required("lastRun"), jobs.required("added").required("lastRun"));
	}

}
