package io.leaderelection.process;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

import io.leaderelection.apps.springcloud.SpringCloudApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.PodObjects;
import io.leaderelection.harness.Replica;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.util.function.SingletonSupplier;

import static org.assertj.core.api.Assertions.assertThat;

@Tag("long")
class MigrationIT extends ArenaSuite {

	private static final String[] OLD_SETTINGS = { "--spring.main.cloud-platform=kubernetes",
			"--spring.cloud.kubernetes.leader.role=world",
			"--spring.cloud.kubernetes.leader.config-map-name=old-lock" };

	private static final Supplier<Application> WITH_STARTER = SingletonSupplier
		.of(() -> Application.outside(SpringCloudApplication.class, "3.5.16", "spring-cloud,mvc,starter")
			.with(OLD_SETTINGS)
			.with(Arena.QUICK));

	@Test
	void oldListenersRunOnALeaseWithTheOldSettings() {
		Map<String, String> environment = new HashMap<>(this.arena.environment("new", null));
		String server = environment.put("KUBERNETES_MASTER", "https://127.0.0.1:1");
		environment.put("KUBERNETES_NAMESPACE", "elsewhere");
		Replica replica = this.arena.start("new",
				WITH_STARTER.get()
					.with("--spring.cloud.kubernetes.client.master-url=" + server,
							"--leader-election.migrate-from-config-map=false",
							"--spring.cloud.kubernetes.leader.namespace=" + this.arena.namespace)
					.process(environment),
				null);
		replica.awaitOutput("Granted the role world");
		assertThat(this.arena.holder()).startsWith("new_");
		replica.terminate();
		this.arena.ledger.awaitRevoked(1);
		replica.awaitExit();
		assertThat(this.arena.holder()).isEmpty();
		assertThat(replica.output()).doesNotContain("configmaps");
	}

	@Test
	void aRollingMigrationNeverHasTwoLeaders() {
		this.arena.allow("", "configmaps", "get", "list", "watch", "create", "update");
		this.arena.allow("", "pods", "get", "list", "watch");
		Application old = Application.outside(SpringCloudApplication.class, "3.5.16", "spring-cloud,mvc,actuator")
			.with(OLD_SETTINGS);
		Application migrating = WITH_STARTER.get()
			.with("--leader-election.migrate-from-config-map=true", "--leader-election.on-lost=rejoin");

		Replica old1 = startPod("old-1", old);
		assertThat(this.arena.leader()).isSameAs(old1);
		Replica new1 = startPod("new-1", migrating);
		this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(4));
		assertThat(this.arena.holder()).as("the Lease, while an old replica leads").isEmpty();

		deletePod(old1);
		assertThat(this.arena.ledger.awaitReign(2).name()).isEqualTo("new-1");
		assertThat(this.arena.holder()).startsWith("new-1_");
		Replica old2 = startPod("old-2", old);
		assertThat(this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(2)).name()).isEqualTo("new-1");

		deletePod(new1);
		assertThat(this.arena.ledger.awaitReign(3).name()).as("a rollback").isEqualTo("old-2");
		startPod("new-2", migrating);
		deletePod(old2);
		assertThat(this.arena.ledger.awaitReign(4).name()).isEqualTo("new-2");

		startPod("done", WITH_STARTER.get().with("--leader-election.migrate-from-config-map=false")).awaitRole();
		PodObjects.setReady(this.arena, "new-2", false);
		assertThat(this.arena.ledger.awaitReign(5).name()).as("after the old lock is lost").isEqualTo("done");
	}

	private Replica startPod(String name, Application application) {
		PodObjects.create(this.arena, name);
		Replica replica = this.arena.start(name, application, null);
		replica.awaitOutput("Started SpringCloudApplication");
		PodObjects.setReady(this.arena, name, true);
		return replica;
	}

	private void deletePod(Replica replica) {
		// As the kubelet does. The old elector can deadlock on its own locks.
		replica.terminateWithin(Duration.ofSeconds(30));
		replica.awaitExit();
		PodObjects.setReady(this.arena, replica.name(), false);
	}

}
