package io.leaderelection.cluster;

import java.util.List;
import java.util.stream.Collectors;

import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Release;
import io.leaderelection.harness.ShardLedger.Span;
import io.leaderelection.harness.ShardedRelease;
import io.leaderelection.harness.Traffic;
import io.leaderelection.harness.Watchers;
import io.leaderelection.recorder.RecordedWrites;
import io.leaderelection.shardrecorder.MvcFeeds;
import io.leaderelection.shardrecorder.RecordedCarts;
import io.leaderelection.shardrecorder.RecordedShardWork;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class ShardRolloutIT extends ReleaseSuite {

	private static final int SHARDS = 9;

	/** A saturated machine is slow to take a pod out of a Service. */
	private static final String PATIENT = "preStopSeconds=5";

	@Test
	void aRollingUpdateMovesEachShardOnceAndLosesNoWriteWithStreamsOpen() {
		ShardedRelease sharded = new ShardedRelease(this.release, SHARDS, RecordedShardWork.class, RecordedWrites.class,
				RecordedCarts.class, MvcFeeds.class);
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
			assertThat(outcome.lost()).isEmpty();
			assertThat(updated).allMatch((pod) -> pod.restarts() == 0);
			Release.await("the streams at the new pods").until(() -> Watchers.areServedIn(logsOf(updated)));
			System.out.printf("%d writes, of which the slowest took %.0f ms%n", outcome.writes().size(),
					outcome.writes().stream().mapToDouble(Traffic.Write::millis).max().orElseThrow());
		}
		// No stream times out, so a shutdown that waited for one would say so.
		old.forEach(
				(pod) -> assertThat(logsOf(List.of(pod))).contains(RecordedCarts.SAVED, "Graceful shutdown complete")
					.doesNotContain("drain timeout"));

		sharded.ledger.assertNoOverlap();
		assertThat(sharded.ledger.spans()).hasSize(terms + SHARDS);
		assertThat(sharded.ledger.spans())
			.filteredOn((term) -> old.stream().anyMatch((pod) -> pod.name().equals(term.name())))
			.isNotEmpty()
			.allMatch(Span::ended);
	}

	private String logsOf(List<PodView> pods) {
		return this.release.logs()
			.lines()
			.filter((line) -> pods.stream().map(PodView::name).anyMatch(line::startsWith))
			.collect(Collectors.joining("\n", "", "\n"));
	}

}
