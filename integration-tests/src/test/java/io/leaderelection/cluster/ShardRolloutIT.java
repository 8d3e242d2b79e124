package io.leaderelection.cluster;

import java.util.List;

import org.junit.jupiter.api.Test;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.ShardedRelease;
import io.leaderelection.shardrecorder.RecordedShardWork;

import static org.assertj.core.api.Assertions.assertThat;

class ShardRolloutIT extends ReleaseSuite {

	@Test
	void aRollingUpdateHandsEveryShardOverAndEndsEven() {
		ShardedRelease sharded = new ShardedRelease(this.release, 9, RecordedShardWork.class);
		sharded.helm(PAIR, NO_EXPIRY);
		List<PodView> old = this.release.awaitPods(2, PodView::isReady);
		sharded.awaitEven(old);

		sharded.helm(PAIR, NO_EXPIRY, "image.tag=2");
		List<PodView> updated = this.release.awaitLivePods(2, (pod) -> pod.isReady() && pod.hasVersion("2"));
		sharded.awaitEven(updated);

		sharded.ledger.assertNoOverlap();
		assertThat(updated).allMatch((pod) -> pod.restarts() == 0);
		assertThat(sharded.ledger.spans())
			.filteredOn((term) -> old.stream().anyMatch((pod) -> pod.name().equals(term.name())))
			.isNotEmpty()
			.allMatch(Span::ended);
	}

}
