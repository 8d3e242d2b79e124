package io.leaderelection.compatibility;

import java.util.Map;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A daily job's progress, against everything else that writes the Lease.
 */
@Tag("long")
class StoredProgressIT extends ArenaSuite {

	private static final String NOTES = "leaderelection.io/notes";

	@Test
	void outlivesAnOldLeaderADeletionAndAnEditAndNeverCostsTheTerm() {
		Application sample = Application.sample().with(Arena.QUICK).with("--sample.rotation-period=1d");
		Application released = OldProgram.of(Version.V0_1_0, Build.of(Version.V0_1_0));
		Replica first = this.arena.startAll(1, sample).get(0);
		String stored = Waits.await("a recorded run").until(this::notes, (notes) -> notes.contains("last="));
		JsonNode shown = schedules(first);

		Replica old = this.arena.startAll(1, released).get(0);
		first.terminate();
		assertThat(this.arena.ledger.awaitReign(2).name()).isEqualTo(old.name());
		Replica second = this.arena.startAll(1, sample).get(0);
		assertThat(schedules(second)).isEqualTo(shown);

		this.arena.lease().delete();
		Waits.await("a new Lease").until(() -> this.arena.holder().startsWith(old.name()));
		assertThat(notes()).isEmpty();
		old.terminate();
		assertThat(this.arena.ledger.awaitReign(3).name()).isEqualTo(second.name());
		assertThat(notes()).isEqualTo(stored);

		annotate("\"%s\": \"{\"".formatted(NOTES));
		Waits.await("the annotation to be mended").until(() -> notes().equals(stored));

		String signature = "leaderelection.io/holder" + annotations().get("leaderelection.io/holder");
		annotate("\"%s\": null, \"a\": \"%s\"".formatted(NOTES, "x".repeat(256 * 1024 - signature.length() - 50)));
		second.awaitOutput("annotations are full");
		this.arena.awaitRenewals(1);
		annotate("\"a\": null");
		Waits.await("the notes to return").until(() -> notes().equals(stored));
		assertThat(this.arena.ledger.reigns()).hasSize(3).last().matches((reign) -> reign.reason() == null);
		assertThat(schedules(second)).isEqualTo(shown);
	}

	private static JsonNode schedules(Replica replica) {
		return replica.get("/actuator/leaderelection").required("schedules");
	}

	private void annotate(String entries) {
		this.arena.patchLease("{\"metadata\": {\"annotations\": {" + entries + "}}}");
	}

	private String notes() {
		return annotations().getOrDefault(NOTES, "");
	}

	private Map<String, String> annotations() {
		return this.arena.lease().require().getMetadata().getAnnotations();
	}

}
