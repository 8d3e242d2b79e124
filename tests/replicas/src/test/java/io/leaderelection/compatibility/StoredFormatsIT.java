package io.leaderelection.compatibility;

import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.PodObjects;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * This build opens the records of every release, first as a follower of the replica that
 * wrote them, and then as its successor.
 */
@Tag("slow")
class StoredFormatsIT extends ArenaSuite {

	@ParameterizedTest
	@EnumSource
	void whatAReleaseStoredOpensWhole(Version version) {
		StoredRecords stored = StoredRecords.of(version);
		restore(stored);
		AtomicBoolean alive = new AtomicBoolean(true);
		Waits.inBackground(() -> {
			while (alive.get()) {
				stored.leases().forEach(this::renew);
				Thread.sleep(500);
			}
		});
		Replica successor;
		try {
			successor = StoredRecords.start(this.arena, "current", OldProgram.of(Version.LAST, Build.current()),
					version);
			Waits.await("the stored state to be shown")
				.untilAsserted(() -> assertThat(StoredRecords.shownBy(successor)).containsAll(stored.shown()));
		}
		finally {
			alive.set(false);
		}

		assertThat(this.arena.ledger.awaitWork().token()).isGreaterThan(stored.highestToken());
		Waits.await("the label to move").untilAsserted(() -> {
			assertThat(StoredRecords.pod(this.arena, "released").getLabels()).doesNotContainKey(StoredRecords.LABEL);
			assertThat(StoredRecords.pod(this.arena, "current").getLabels()).containsKey(StoredRecords.LABEL);
		});
		if (version.isAtLeast(Version.V0_2_0)) {
			this.arena.awaitEven(StoredRecords.SHARDS);
			assertThat(firstDue(successor, "endless")).isEqualTo(stored.dues().get("endless").get(0));
			assertThat(successor.output()).doesNotContain("The daily job ran");
		}
		if (version.isAtLeast(Version.V0_3_0)) {
			assertThat(firstDue(successor, "stuck")).isEqualTo(stored.dues().get("stuck").get(0));
			// What ended after the last renewal is repeated, and nothing is left out.
			List<String> ran = stored.dues().get("steady");
			assertThat(Instant.parse(firstDue(successor, "steady"))).isAfter(ran.get(0))
				.isBeforeOrEqualTo(Instant.parse(ran.get(ran.size() - 1)).plusSeconds(1));
			assertThat(successor.output()).as("the paused job").doesNotContain("The added job ran");
		}
	}

	private void restore(StoredRecords stored) {
		stored.leases().forEach(this.arena::create);
		PodObjects.create(this.arena, "released");
		this.arena.admin.pods()
			.inNamespace(this.arena.namespace)
			.withName("released")
			.patch(PatchContext.of(PatchType.JSON_MERGE),
					StoredRecords.JSON.valueToTree(Map.of("metadata", stored.pod()))
						.toString()
						.replaceAll("arena-\\d+", this.arena.namespace));
	}

	private void renew(Lease lease) {
		this.arena.admin.leases()
			.inNamespace(this.arena.namespace)
			.withName(lease.getMetadata().getName())
			.edit((current) -> current.edit().editSpec().withRenewTime(ZonedDateTime.now()).endSpec().build());
	}

	private static String firstDue(Replica replica, String name) {
		return Waits.await("a run of " + name)
			.until(() -> StoredRecords.duesOf(replica), (dues) -> dues.containsKey(name))
			.get(name)
			.get(0);
	}

}
