package io.leaderelection.demo;

import java.util.List;
import java.util.Map;

import org.junit.jupiter.api.Test;

import io.leaderelection.harness.ApiServer;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;

import static org.assertj.core.api.Assertions.assertThat;

class DemoIT {

	@Test
	void showsBothFailoversOnTheMock() {
		try (Child demo = start()) {
			assertThat(demo.awaitExit()).as(demo::output).isZero();
			assertThat(demo.output())
				.contains("CRUD mock", "liveness 200  readiness 200  LEADER", "No two replicas worked at once.",
						"Job rotation is making up the run that was due at", "Rotated the credential", "Cleaned up.")
				.doesNotContain("Exception");
			assertThat(demo.output().lines()).filteredOn((line) -> line.matches("\\w+ leads \\d+ ms after the signal"))
				.hasSize(2);
		}
	}

	@Test
	void leavesNothingOnARealServerWhenInterrupted() {
		ApiServer server = ApiServer.shared();
		try (Child demo = start("--kubeconfig", server.kubeconfig().toString())) {
			demo.awaitOutput("Killing");
			List<ProcessHandle> replicas = demo.descendants().toList();
			// A job in the background ignores SIGINT. The JVM treats this one the same.
			demo.terminate();
			demo.awaitExit();
			assertThat(replicas).isNotEmpty().noneMatch(ProcessHandle::isAlive);
			assertThat(server.admin().leases().inNamespace("default").list().getItems()).isEmpty();
			assertThat(server.admin().secrets().inNamespace("default").list().getItems()).isEmpty();
		}
	}

	private Child start(String... arguments) {
		return new Child(Application.of(Demo.class)
			.withJvmOptions("-Dproject.root=" + Project.ROOT)
			.with(arguments)
			.process(Map.of()), (line) -> {
			});
	}

}
