package io.leaderelection.demo;

import java.util.List;
import java.util.Map;

import io.leaderelection.harness.ApiServer;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.Project;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.util.StringUtils;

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
	@Tag("long")
	void drawsTheSpreadOfShardsOnTheMock() {
		try (Child demo = start("--shards")) {
			assertThat(demo.awaitExit()).as(demo::output).isZero();
			assertThat(demo.output()).contains("No key was worked on by two replicas at once", "Cleaned up.")
				.doesNotContain("Exception");
			// For each replica in each picture: the shards that it kept, and those it
			// got.
			assertThat(demo.output().lines().filter((line) -> line.matches(" +\\w+ +[.o#]{24} .*")))
				.map((row) -> row.substring(11, 35))
				.map((row) -> StringUtils.countOccurrencesOf(row, "o") + "+" + StringUtils.countOccurrencesOf(row, "#"))
				.containsExactly("0+24", "12+0", "0+12", "8+0", "8+0", "0+8", "8+4", "8+4", "12+12");
			// The kill alone may break a request that is under way.
			assertThat(demo.output().lines().filter((line) -> line.contains(" requests: "))).hasSize(5)
				.satisfies(
						(reports) -> assertThat(reports.subList(0, 4)).allMatch((line) -> line.contains(" 0 failed")))
				.anyMatch((line) -> !line.contains(" 0 served by another"));
		}
	}

	@Test
	@Tag("long")
	void runsAControllerOnTheMock() {
		try (Child demo = start("--controller")) {
			assertThat(demo.awaitExit()).as(demo::output).isZero();
			assertThat(demo.output())
				.contains("alpha answers: A password belongs in a Secret", "bravo has removed the copy",
						"No two replicas worked at once.", "Cleaned up.")
				.doesNotContain("Exception");
		}
	}

	@Test
	void leavesNothingOnARealServerWhenInterrupted() {
		ApiServer server = ApiServer.shared();
		try (Child demo = start("--shards", "--kubeconfig", server.kubeconfig().toString())) {
			// One wait for each start, since two can outlast it beside the cluster's
			// tests.
			List.of("alpha joins", "bravo joins", "charlie joins").forEach(demo::awaitOutput);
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
