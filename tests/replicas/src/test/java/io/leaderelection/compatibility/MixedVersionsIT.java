package io.leaderelection.compatibility;

import java.util.List;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * An upgrade and a rollback. The arena fails the test if two replicas' work overlaps, or
 * a fencing token does not grow.
 */
@Tag("slow")
class MixedVersionsIT extends ArenaSuite {

	private static final int SHARDS = 4;

	private int term = 1;

	@Test
	void withTheLastRelease() {
		handOverInBothDirections(Version.LAST);
	}

	@Tag("long")
	@ParameterizedTest
	@EnumSource(names = { "V0_1_0", "V0_2_0" })
	void withAnEarlierRelease(Version version) {
		handOverInBothDirections(version);
	}

	@Test
	@Tag("long")
	void aReplicaWithdrawsAndStandsBesideTheLastRelease() {
		this.arena.allowShards();
		Replica current = startWithShards(Build.current());
		this.arena.ledger.awaitWork();
		Replica old = startWithShards(Build.of(Version.LAST));
		this.arena.awaitEven(SHARDS);

		current.post("/actuator/leaderelection", "{\"candidate\": false}");
		awaitHandover(old, "STEPPED_DOWN");
		this.arena.shards.awaitEven(SHARDS, List.of(old.name()));
		current.awaitProbes("200 200");

		current.post("/actuator/leaderelection", "{\"candidate\": true}");
		this.arena.awaitEven(SHARDS);
		old.terminate();
		awaitHandover(current, "SHUTDOWN");
		this.arena.shards.awaitEven(SHARDS, List.of(current.name()));
	}

	private Replica startWithShards(Build build) {
		return start(OldProgram.of(Version.LAST, build)
			.withSource(RecordedShardWork.class)
			.with("--leader-election.shards=" + SHARDS));
	}

	private void handOverInBothDirections(Version version) {
		Replica old = start(version, Build.of(version));
		this.arena.ledger.awaitWork();
		Replica current = start(version, Build.current());
		current.awaitOutput("Told of the leader " + old.name());
		this.arena.awaitRenewals(1);
		assertThat(current.output()).doesNotContain("The job ran", "The task ran");

		cutOff(old, current);
		current.awaitOutput("The job ran");
		current.awaitOutput("The task ran");
		cutOff(current, old);

		assertThat(old.send("POST", "/actuator/leaderelection").body()).isEqualTo("{\"steppedDown\":true}");
		awaitHandover(current, "STEPPED_DOWN");
		assertThat(current.send("POST", "/actuator/leaderelection").body()).isEqualTo("{\"steppedDown\":true}");
		awaitHandover(old, "STEPPED_DOWN");

		old.terminate();
		awaitHandover(current, "SHUTDOWN");
		Replica rolledBack = start(version, Build.of(version));
		current.terminate();
		awaitHandover(rolledBack, "SHUTDOWN");
	}

	private Replica start(Version version, Build build) {
		return start(OldProgram.of(version, build));
	}

	private Replica start(Application program) {
		return this.arena.startAll(1,
				program.with("--leader-election.on-lost=rejoin", "--recorder.drain-millis=500",
						"--management.endpoints.web.exposure.include=health,leaderelection",
						"--management.endpoint.leaderelection.access=unrestricted"))
			.get(0);
	}

	private void cutOff(Replica leader, Replica successor) {
		leader.proxy().set(FaultProxy.Mode.RESET);
		awaitHandover(successor, "LOST");
		leader.proxy().set(FaultProxy.Mode.PASS);
		Waits.await(leader.name() + " to follow")
			.until(() -> leader.get("/actuator/leaderelection").path("holder").asText().startsWith(successor.name()));
	}

	private void awaitHandover(Replica successor, String reason) {
		assertThat(this.arena.ledger.awaitRevoked(this.term).reason()).isEqualTo(reason);
		assertThat(this.arena.ledger.awaitReign(++this.term).name()).isEqualTo(successor.name());
	}

}
