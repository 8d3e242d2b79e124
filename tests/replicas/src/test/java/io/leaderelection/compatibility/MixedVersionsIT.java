package io.leaderelection.compatibility;

import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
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
		return this.arena
			.startAll(1,
					OldProgram.of(version, build)
						.with("--leader-election.on-lost=rejoin", "--recorder.drain-millis=500",
								"--management.endpoints.web.exposure.include=leaderelection",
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
