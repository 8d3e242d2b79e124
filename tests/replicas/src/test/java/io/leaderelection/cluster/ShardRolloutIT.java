package io.leaderelection.cluster;

import java.util.List;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.ShardedRelease;
import io.leaderelection.harness.Traffic;
import io.leaderelection.recorder.RecordedWrites;
import io.leaderelection.shardrecorder.RecordedOrders;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class ShardRolloutIT extends ReleaseSuite {

	private static final int SHARDS = 9;

	/** A saturated machine is slow to take a pod out of a Service. */
	private static final String PATIENT = "preStopSeconds=5";

	@Test
	void aRollingUpdateMovesEachShardOnceAndFailsNoWrite() {
		ShardedRelease sharded = new ShardedRelease(this.release, SHARDS, RecordedShardWork.class, RecordedWrites.class,
				RecordedOrders.class);
		sharded.helm(PAIR, NO_EXPIRY, PATIENT);
		List<PodView> old = this.release.awaitPods(2, PodView::isReady);
		sharded.awaitEven(old);
		int terms = sharded.ledger.spans().size();

		try (Traffic traffic = new Traffic(this.release)) {
			sharded.helm(PAIR, NO_EXPIRY, PATIENT, "image.tag=2");
			List<PodView> updated = this.release.awaitPods(2, (pod) -> pod.isReady() && pod.hasVersion("2"));
			sharded.awaitEven(updated);
			Traffic.Outcome outcome = traffic.outcome();
			assertThat(outcome.failed()).isEmpty();
			assertThat(outcome.repeated()).isEmpty();
			assertThat(outcome.cold()).isEmpty();
			assertThat(updated).allMatch((pod) -> pod.restarts() == 0);
		}

		sharded.ledger.assertNoOverlap();
		assertThat(sharded.ledger.spans()).hasSize(terms + SHARDS);
		assertThat(sharded.ledger.spans())
			.filteredOn((term) -> old.stream().anyMatch((pod) -> pod.name().equals(term.name())))
			.isNotEmpty()
			.allMatch(Span::ended);
	}

}
