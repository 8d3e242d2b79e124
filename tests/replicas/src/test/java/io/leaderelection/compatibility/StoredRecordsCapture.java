package io.leaderelection.compatibility;

import java.io.IOException;
import java.util.List;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

/**
 * Runs each release that has no file of {@link StoredRecords} yet, and writes that file.
 * It runs only if it is named.
 */
class StoredRecordsCapture extends ArenaSuite {

	@ParameterizedTest
	@EnumSource
	void capture(Version version) throws IOException {
		assumeFalse(StoredRecords.file(version).toFile().exists());
		// A count of transitions that a successor could not reach by starting anew.
		this.arena.create(new LeaseBuilder().withNewMetadata()
			.withName(Arena.LEASE)
			.addToAnnotations("pause.leaderelection.io/added", "true")
			.endMetadata()
			.withNewSpec()
			.withLeaseTransitions(1000)
			.endSpec()
			.build());
		Replica replica = StoredRecords.start(this.arena, "released", OldProgram.of(version, Build.of(version)),
				version);
		long token = this.arena.ledger.awaitWork().token();
		Waits.await("the label")
			.until(() -> StoredRecords.pod(this.arena, "released").getLabels().containsKey(StoredRecords.LABEL));
		if (version.isAtLeast(Version.V0_2_0)) {
			this.arena.awaitEven(StoredRecords.SHARDS);
			replica.awaitOutput("The daily job ran");
			replica.awaitOutput("The endless job is due");
		}
		if (version.isAtLeast(Version.V0_3_0)) {
			replica.awaitOutput("The stuck key is due");
		}
		this.arena.awaitRenewals(6);
		List<String> shown = StoredRecords.shownBy(replica);
		replica.kill();
		replica.awaitExit();

		List<Lease> leases = this.arena.admin.leases().inNamespace(this.arena.namespace).list().getItems();
		leases.forEach((lease) -> lease.setMetadata(written(lease.getMetadata())));
		StoredRecords.JSON.writerWithDefaultPrettyPrinter()
			.writeValue(StoredRecords.file(version).toFile(), new StoredRecords(leases,
					written(StoredRecords.pod(this.arena, "released")), shown, StoredRecords.duesOf(replica), token));
	}

	/** Without what the API server adds. */
	private static ObjectMeta written(ObjectMeta metadata) {
		return new ObjectMetaBuilder().withName(metadata.getName())
			.withLabels(metadata.getLabels())
			.withAnnotations(metadata.getAnnotations())
			.build();
	}

}
