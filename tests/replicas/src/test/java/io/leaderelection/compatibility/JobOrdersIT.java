package io.leaderelection.compatibility;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.leaderelection.harness.Application;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Orders to a fixed job in an upgrade from 0.3.0, which knows no rerun, and a rollback.
 */
@Tag("long")
class JobOrdersIT extends ArenaSuite {

	private static final String NIGHT = "2020-01-31T02:30:00Z";

	@Test
	void eachOrderIsCarriedOutOnceWhoeverLeads() {
		Application released = program(Build.of(Version.V0_3_0));
		Replica old = this.arena.startAll(1, released).get(0);
		Waits.await("the first run").until(() -> notes().contains("last="));
		Replica updated = this.arena.startAll(1, program(Build.current())).get(0);

		order(updated, "daily", "");
		Waits.await("the ordered run").until(() -> dailyRuns(old) == 2);
		order(updated, "endless", ", \"due\": \"" + NIGHT + "\"");
		for (int day = 1; day <= 5; day++) {
			this.arena.patchLease("""
					{"metadata": {"annotations": {"order.leaderelection.io/%d": "daily due=2020-02-0%<dT00:00Z"}}}"""
				.formatted(day));
		}
		old.awaitOutput("The Lease has the order order/5");
		stop(old);
		updated.awaitOutput("The endless job is due at " + NIGHT);
		Waits.await("the orders that are over to go").until(() -> orders().size() == 1);

		Replica rolledBack = this.arena.startAll(1, released).get(0);
		stop(updated);
		rolledBack.awaitOutput("The Lease has the order order/");
		Replica last = this.arena.startAll(1, program(Build.current())).get(0);
		stop(rolledBack);
		last.awaitOutput("The endless job is due at " + NIGHT);
		this.arena.awaitRenewals(2);
		assertThat(Stream.of(old, updated, rolledBack, last).map(JobOrdersIT::dailyRuns)).containsExactly(2L, 5L, 0L,
				0L);
		assertThat(old.output() + rolledBack.output()).doesNotContain("The endless job is due");
	}

	private static Application program(Build build) {
		return OldProgram.of(Version.V0_3_0, build)
			.with("--jobs.endless=0 0 0 29 2 SAT",
					"--management.endpoints.web.exposure.include=leaderelection,leaderjobs,health",
					"--management.endpoint.leaderjobs.access=unrestricted");
	}

	private static void order(Replica replica, String job, String more) {
		assertThat(replica.post("/actuator/leaderjobs/" + job, "{\"action\": \"run\"" + more + "}").statusCode())
			.isEqualTo(200);
	}

	private static void stop(Replica replica) {
		replica.terminate();
		replica.awaitExit();
	}

	private static long dailyRuns(Replica replica) {
		return replica.output().lines().filter("The daily job ran"::equals).count();
	}

	private List<String> orders() {
		return annotations().keySet().stream().filter((key) -> key.startsWith("order.")).toList();
	}

	private String notes() {
		return annotations().getOrDefault("leaderelection.io/notes", "");
	}

	private Map<String, String> annotations() {
		return this.arena.lease().require().getMetadata().getAnnotations();
	}

}
