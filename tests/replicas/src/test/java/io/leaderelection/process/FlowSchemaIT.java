package io.leaderelection.process;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.ArenaSuite;
import io.leaderelection.harness.Ledger;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Two elections, one with the FlowSchema, while a third account's requests take all the
 * seats that the API server has for workloads. They wait for a webhook that hangs.
 */
@Tag("long")
class FlowSchemaIT extends ArenaSuite {

	private static final int FLOOD = 40;

	@AutoClose
	private Arena control;

	private final List<HasMetadata> clusterWide = new ArrayList<>();

	@Test
	void onlyTheLeaderWithTheFlowSchemaKeepsItsLeaseInAFlood() throws IOException {
		this.control = new Arena();
		create(Files.readString(Project.ROOT.resolve("manifests/flow-schema.yaml"))
			.replace("my-namespace", this.arena.namespace)
			.replace("my-app", "app"));
		// About five of the server's 600 seats.
		configureWorkloads("false", "{\"nominalConcurrencyShares\":1,\"borrowingLimitPercent\":0}");
		Application sample = Application.sample().with(Arena.QUICK);
		this.arena.start(sample);
		this.control.start(sample);
		this.arena.ledger.awaitWork();
		this.control.ledger.awaitWorkAfter(Duration.ofSeconds(2));
		assertThat(this.control.ledger.reigns()).singleElement().returns(null, Ledger.Reign::reason);

		Arena neighbour = new Arena();
		neighbour.allow("", "configmaps", "create");
		int port = registerWebhook(neighbour);
		try (ServerSocket hangingWebhook = new ServerSocket(port, FLOOD, InetAddress.getLoopbackAddress());
				KubernetesClient client = clientOf(neighbour)) {
			assertThat(hangingWebhook.isBound()).isTrue();
			flood(client);
			assertThat(this.control.ledger.awaitRevoked(1).reason()).isEqualTo("LOST");
			this.arena.ledger.awaitWorkAfter(Duration.ofSeconds(4));
			assertThat(this.arena.ledger.reigns()).singleElement().returns(null, Ledger.Reign::reason);
		}
	}

	/** Returns a free loopback port, once the API server is calling it. */
	private int registerWebhook(Arena neighbour) throws IOException {
		int port;
		try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			port = free.getLocalPort();
		}
		create("""
				apiVersion: admissionregistration.k8s.io/v1
				kind: ValidatingWebhookConfiguration
				metadata: {name: %1$s}
				webhooks:
				  - name: slow.example.com
				    clientConfig: {url: "https://127.0.0.1:%2$d"}
				    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
				    rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
				    admissionReviewVersions: [v1]
				    sideEffects: None
				    timeoutSeconds: 10
				""".formatted(neighbour.namespace, port));
		try (KubernetesClient client = clientOf(neighbour)) {
			Waits.await("the webhook")
				.untilAsserted(() -> assertThatThrownBy(() -> client
					.resource(new ConfigMapBuilder().withNewMetadata().withGenerateName("a").endMetadata().build())
					.create()).hasMessageContaining("failed calling webhook"));
		}
		return port;
	}

	private static void flood(KubernetesClient client) {
		var http = client.getHttpClient();
		for (int i = 0; i < FLOOD; i++) {
			http.sendAsync(http.newHttpRequestBuilder()
				.uri(client.getMasterUrl() + "api/v1/namespaces/" + client.getNamespace() + "/configmaps")
				.timeout(30, TimeUnit.SECONDS)
				.post("application/json", "{\"metadata\":{\"generateName\":\"a\"}}")
				.build(), String.class);
		}
	}

	private static KubernetesClient clientOf(Arena account) {
		return new KubernetesClientBuilder()
			.withConfig(new ConfigBuilder(Config.fromKubeconfig(account.kubeconfig(null).toFile()))
				.withRequestRetryBackoffLimit(0)
				.build())
			.build();
	}

	private void create(String yaml) {
		this.clusterWide.add(this.arena.admin.resource(yaml).create());
	}

	private void configureWorkloads(String builtIn, String limits) {
		this.arena.admin.flowControl()
			.v1()
			.priorityLevelConfigurations()
			.withName("workload-low")
			.patch(PatchContext.of(PatchType.JSON_MERGE), """
					{"metadata":{"annotations":{"apf.kubernetes.io/autoupdate-spec":"%s"}},"spec":{"limited":%s}}"""
				.formatted(builtIn, limits));
	}

	@AfterEach
	void restoreTheServer() {
		if (this.arena != null) {
			configureWorkloads("true", "{\"nominalConcurrencyShares\":100,\"borrowingLimitPercent\":null}");
			this.clusterWide.forEach((object) -> this.arena.admin.resource(object).delete());
		}
	}

}
