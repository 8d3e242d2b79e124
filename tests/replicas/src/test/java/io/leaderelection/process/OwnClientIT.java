package io.leaderelection.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;

import io.leaderelection.apps.ownclient.OwnClientApplication;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.FaultProxy;
import io.leaderelection.harness.Replica;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Applications that have a fabric8 client of their own, and import no BOM for it. One
 * replica's token comes from a credential plugin. The other has a token provider and a
 * proxy.
 */
class OwnClientIT extends ArenaSuite {

	@TempDir
	private Path directory;

	@Test
	void theOperatorSdksClientLendsItsSettingsAndFreshTokens() throws IOException {
		check(Application.outside(OwnClientApplication.class, "3.5.16", "starter,operator"));
	}

	@Tag("long")
	@ParameterizedTest(name = "fabric8 {1} on Boot {0}")
	@CsvSource({ "3.5.16, 6.13.4", "3.5.16, 7.3.1", "3.5.16, 7.9.0", "4.2.0, 8.0.0" })
	void soDoesEachTestedVersion(String boot, String version) throws IOException {
		Application application = Application.outside(OwnClientApplication.class, boot, "starter,client",
				"-Dfabric8.version=" + version);
		assertThat(application.classpath()).contains("kubernetes-client-api-" + version + ".jar");
		check(application);
	}

	private void check(Application application) throws IOException {
		this.arena.allow("", "configmaps", "create");
		writeKubeconfig();
		issue("expired");
		FaultProxy proxy = FaultProxy.tunnel(this.arena.server.port());
		List<Replica> replicas = List.of(start("plugin", application, null),
				start("provider", application.with("--own.proxy=http://127.0.0.1:" + proxy.port(),
						"--own.token=" + this.directory.resolve("token")), proxy));
		replicas.forEach((replica) -> replica.awaitOutput("HTTP 401"));

		issue(this.arena.issueToken(null));
		replicas.forEach(Replica::awaitRole);
		Replica first = this.arena.leader();
		Replica second = this.arena.others(first).get(0);
		for (Replica replica : List.of(first, second)) {
			replica.awaitOutput("The application's own client");
			assertThat(replica.output()).contains("The application's own client works");
			replica.terminate();
		}
	}

	private Replica start(String name, Application application, FaultProxy proxy) {
		return this.arena.start(name, application.with(Arena.QUICK)
			.with(Application.RECORDERS)
			.process(Map.of("KUBECONFIG", this.directory.resolve("kubeconfig").toString(), "PATH", "/usr/bin:/bin",
					"HOSTNAME", name, "LEADERELECTION_ENABLED", "true", "SPRING_APPLICATION_NAME", Arena.LEASE)),
				proxy);
	}

	private void issue(String token) throws IOException {
		Files.writeString(this.directory.resolve("token"), token);
		Files.writeString(this.directory.resolve("credential"), """
				{"apiVersion": "client.authentication.k8s.io/v1", "status": {"token": "%s"}}""".formatted(token));
	}

	/** Its current context leads nowhere. The application chooses the other. */
	private void writeKubeconfig() throws IOException {
		Files.writeString(this.directory.resolve("kubeconfig"), """
				current-context: nowhere
				contexts:
				- {name: nowhere, context: {cluster: nowhere}}
				- {name: own, context: {cluster: own, user: own, namespace: %s}}
				clusters:
				- {name: nowhere, cluster: {server: "https://127.0.0.1:1"}}
				- {name: own, cluster: {server: "https://127.0.0.1:%d", certificate-authority-data: %s}}
				users:
				- {name: own, user: {exec: {apiVersion: client.authentication.k8s.io/v1, command: cat, args: ["%s"]}}}
				""".formatted(this.arena.namespace, this.arena.server.port(),
				Base64.getEncoder().encodeToString(this.arena.server.certificateAuthority()),
				this.directory.resolve("credential")));
	}

}
