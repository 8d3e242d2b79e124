package io.leaderelection.process;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.leaderelection.apps.consumer.ConsumerApplication;
import io.leaderelection.apps.plain.PlainApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Replica;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class OutsideApplicationIT extends ArenaSuite {

	@ParameterizedTest(name = "Boot {0} with {1}")
	@CsvSource(delimiter = '|', textBlock = """
			3.5.16 | starter,mvc
			3.5.16 | starter,webflux
			3.5.16 | starter
			4.0.10 | starter,mvc
			4.2.0 | starter,mvc,integration
			4.2.0 | starter,webflux
			4.2.0 | starter
			""")
	void theInstalledStarterWorks(String boot, String profiles) {
		Application application = Application.outside(ConsumerApplication.class, boot, profiles)
			.with(Application.RECORDERS, Application.NO_NETTY_KEEP_ALIVE, "--leader-election.followers-ready=false",
					"--management.endpoints.web.exposure.include=*", "--consumer.keyed=true",
					"--management.endpoint.leaderjobs.access=unrestricted",
					"--management.endpoint.health.probes.add-additional-paths=true");
		if (boot.startsWith("4.2")) {
			application = application.with("--management.metrics.observations.include-active-long-task-timer=true");
		}
		this.arena.startAll(2, application);
		Replica leader = this.arena.leader();
		Replica follower = this.arena.others(leader).get(0);
		leader.awaitOutput("The job ran");
		assertThat(leader.output()).contains("(v" + boot + ")");
		if (profiles.contains(",")) {
			leader.awaitProbes("200 200");
			assertThat(follower.probes()).isEqualTo("200 503");
			assertThat(Stream.of("/livez", "/readyz", "/actuator/health")
				.map((path) -> follower.send("GET", path).statusCode())).containsExactly(200, 503, 200);
			assertThat(follower.get("/actuator/leaderelection").path("role").asText()).isEqualTo("follower");
			assertThat(follower.get("/actuator/info").at("/leaderElection/holder").asText())
				.isEqualTo(this.arena.holder());
			assertThat(leader.get("/actuator/metrics/leader.election.leader").at("/measurements/0/value").asInt())
				.isEqualTo(1);
			assertThat(leader.send("GET", "/actuator/metrics/leader.election.work.active").statusCode()).isEqualTo(200);
			assertThat(leader.send("POST", "/actuator/leaderelection").statusCode()).isEqualTo(405);
			for (String order : List.of("{\"action\": \"resume\"}", "{\"action\": \"run\", \"key\": \"acme\"}")) {
				assertThat(follower.post("/actuator/leaderjobs/tenants", order).statusCode()).isEqualTo(200);
			}
			leader.awaitOutput("Ran for acme");
		}
		assertThat(follower.output()).doesNotContain("The job ran");
		leader.terminate();
		follower.awaitOutput("The job ran");
		leader.awaitExit();
		assertThat(leader.output().contains("Heard OnGrantedEvent")).isEqualTo(profiles.contains("integration"));
		assertThat(leader.output().lines()).filteredOn((line) -> !line.contains("POST"))
			.noneMatch((line) -> line.contains("WARN") || line.contains("ERROR"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "3.5.16", "4.2.0" })
	void theStarterAddsOnlyItsOwnJarsToActuators(String boot) {
		List<String> added = new ArrayList<>(jars(Application.outside(PlainApplication.class, boot, "starter")));
		added.removeAll(jars(Application.outside(PlainApplication.class, boot, "actuator")));
		assertThat(added).hasSize(2).allMatch((jar) -> jar.startsWith("leader-election-spring-boot-"));
	}

	private static List<String> jars(Application application) {
		return Stream.of(application.classpath().split(File.pathSeparator))
			.map((entry) -> new File(entry).getName())
			.filter((name) -> name.endsWith(".jar"))
			.toList();
	}

	/** Minikube writes such extensions, which fabric8 reads by their kind. */
	@Test
	void itElectsThroughAKubeconfigWithACredentialPlugin() throws IOException {
		Path kubeconfig = this.arena.kubeconfig(null);
		Path credential = Files.writeString(kubeconfig.resolveSibling("credential"),
				"{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"status\": {\"token\": \"%s\"}}"
					.formatted(this.arena.issueToken(null)));
		Files.writeString(kubeconfig,
				Files.readString(kubeconfig)
					.replaceFirst("users: .*",
							"""
									users: [{name: u, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: /bin/cat, args: ["%s"]}}}]
									extensions: [{name: a, extension: {provider: minikube}}, {name: b, extension: {apiVersion: v1, kind: Status}}]
									"""
								.formatted(credential)));
		Replica replica = this.arena.start("laptop",
				Application.outside(ConsumerApplication.class, "4.2.0", "starter")
					.with(Application.RECORDERS)
					.process(Map.of("KUBECONFIG", kubeconfig.toString(), "PATH", "/usr/bin:/bin", "HOSTNAME", "laptop",
							"KUBERNETES_MASTER", this.arena.environment("laptop", null).get("KUBERNETES_MASTER"),
							"LEADERELECTION_ENABLED", "true", "SPRING_APPLICATION_NAME", Arena.LEASE)),
				null);
		replica.awaitOutput("The job ran");
		assertThat(this.arena.holder()).startsWith("laptop");
	}

}
