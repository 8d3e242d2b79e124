package io.leaderelection.process;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The benchmark's part {@code outage} does this for 100 s on the real cluster.
 */
@Tag("long")
class LongLeaseIT extends ArenaSuite {

	@Test
	void anOutageThatKillsEveryConnectionEndsNoTermAndHoldsUpNoHandover() {
		this.arena.allowShards();
		List<Replica> replicas = this.arena.startAll(2,
				Application.sample()
					.withSource(RecordedShardWork.class)
					.with("--leader-election.shards=4", "--leader-election.lease-duration=900",
							"--leader-election.renew-deadline=600", "--leader-election.on-lost=recover"));
		this.arena.awaitEven(4);
		Replica leader = this.arena.leader();
		int terms = this.arena.shards.spans().size();

		Map<Replica, Integer> loggedBefore = replicas.stream()
			.collect(Collectors.toMap((replica) -> replica, (replica) -> replica.output().length()));
		Function<Replica, String> log = (replica) -> replica.output().substring(loggedBefore.get(replica));
		replicas.forEach((replica) -> replica.proxy().set(FaultProxy.Mode.DROP));
		this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(18));
		for (Replica replica : replicas) {
			assertThat(replica.probes()).isEqualTo("200 200");
			assertThat(log.apply(replica)).doesNotContain("works again");
			assertThat(replica.get("/actuator/leaderelection").has("lastError")).isTrue();
			replica.proxy().silenceConnections();
			replica.proxy().set(FaultProxy.Mode.PASS);
		}
		replicas.forEach((replica) -> Waits.await("the recovery")
			.until(() -> !replica.get("/actuator/leaderelection").has("lastError")));
		this.arena.awaitRenewals(2);
		assertThat(this.arena.shards.spans()).hasSize(terms);
		assertThat(this.arena.shards.spread(4, replicas.stream().map(Replica::name).toList()).isEven()).isTrue();
		assertThat(this.arena.ledger.reigns()).hasSize(1);

		leader.terminate();
		leader.awaitExit();
		this.arena.ledger.awaitReign(2);
		this.arena.awaitEven(4);
	}

}
