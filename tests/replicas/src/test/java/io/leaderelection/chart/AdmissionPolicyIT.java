package io.leaderelection.chart;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The chart's Role and policy on a real API server, with the account's own token.
 */
class AdmissionPolicyIT {

	private static final String ALLOWED = "allowed";

	private static final String LABEL = "example.com/leader";

	private static final String COST = "controller.kubernetes.io/pod-deletion-cost";

	private static final String NEW_IMAGE = "spec: {containers: [{name: app, image: other}]}";

	private static Arena arena;

	private static KubernetesClient account;

	@BeforeAll
	static void install() throws IOException {
		arena = new Arena();
		account = new KubernetesClientBuilder()
			.withConfig(Config.fromKubeconfig(Files.readString(arena.kubeconfig(null))))
			.build();
		arena.create(new ServiceAccountBuilder().withMetadata(Arena.named("other")).build());
		createPod("own", "app", "labels: {team: shop}, annotations: {note: a}, finalizers: [example.com/kept]");
		createPod("bare", "app", "");
		createPod("foreign", "other", "");
		String values = """
				serviceAccount: {create: false, name: app}
				leaderElection: {id: %s, leaderService: {enabled: true, label: %s}}
				""".formatted(Arena.LEASE, LABEL);
		Installation shop = new Installation(arena.namespace);
		shop.upgrade(Helm.CHART, values);
		Waits.await("the Role alone to allow another image")
			.until(() -> attempt(account, "own", NEW_IMAGE), ALLOWED::equals);
		shop.upgrade(Helm.CHART, values, "--set=admissionPolicy.create=true");
		Waits.await("the policy").until(() -> attempt(account, "own", NEW_IMAGE).contains("denied request"));
	}

	@AfterAll
	static void close() {
		if (account != null) {
			account.close();
			arena.close();
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			own | spec: {containers: [{name: app, image: other}]} | a pod's spec
			own | spec: {activeDeadlineSeconds: 1} | a pod's spec
			own | metadata: {labels: {team: other}} | no label
			own | metadata: {labels: {team: null}} | no label
			own | metadata: {labels: null} | no label
			bare | metadata: {labels: {example.com/leader: 'true', more: ''}} | no label
			own | metadata: {annotations: {note: b}} | no annotation
			own | metadata: {annotations: null} | no annotation
			bare | metadata: {annotations: {more: ''}} | no annotation
			own | metadata: {finalizers: null} | finalizers
			bare | metadata: {finalizers: [example.com/new]} | finalizers
			bare | metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: gone, uid: '1'}]} | owners
			bare | metadata: {generateName: other-} | generateName
			foreign | metadata: {labels: {example.com/leader: 'true'}} | its own election
			own | metadata: {labels: {example.com/leader: 'true'}} | allowed
			""")
	void theAccountMayChangeNothingElseAndOthersAreNotAffected(String pod, String patch, String answer) {
		assertThat(attempt(account, pod, patch)).contains(answer);
		assertThat(attempt(arena.admin, pod, patch)).isEqualTo(ALLOWED);
	}

	@Test
	void theStarterMarksItsPodAndClearsThatOfAFormerLeader() {
		createPod("leader", "app", "");
		// Under another account, as after an upgrade that renames it.
		createPod("former", "other", "labels: {%s: 'true'}, annotations: {%s: '1000', leaderelection.io/lease: %s/%s}"
			.formatted(LABEL, COST, arena.namespace, Arena.LEASE));
		Replica replica = arena.start("leader", Application.sample()
			.with("--leader-election.pod.label=" + LABEL, "--leader-election.pod.deletion-cost=1000"), null);
		Waits.await("the former leader's label to go").until(() -> metadata("former").getLabels().isEmpty());
		assertThat(metadata("former").getAnnotations()).doesNotContainKey(COST);
		assertThat(metadata("leader").getLabels()).isEqualTo(Map.of(LABEL, "true"));
		assertThat(metadata("leader").getAnnotations()).containsEntry(COST, "1000");
		replica.terminate();
		replica.awaitExit();
		assertThat(metadata("leader").getLabels()).isEmpty();
		assertThat(replica.output()).doesNotContainPattern("Cannot mark.*HTTP 4");
	}

	/** A dry run, which passes through admission and changes nothing. */
	private static String attempt(KubernetesClient client, String pod, String patch) {
		PatchContext context = PatchContext.of(PatchType.STRATEGIC_MERGE);
		context.setDryRun(List.of("All"));
		try {
			// Given the pod, fabric8 does not read it first, which the account may not.
			client.pods()
				.inNamespace(arena.namespace)
				.resource(arena.admin.pods().inNamespace(arena.namespace).withName(pod).require())
				.patch(context, Helm.yaml(patch).toString());
			return ALLOWED;
		}
		catch (KubernetesClientException ex) {
			return ex.getStatus().getMessage();
		}
	}

	private static void createPod(String name, String serviceAccount, String metadata) {
		arena.admin.resource("""
				apiVersion: v1
				kind: Pod
				metadata: {name: %s, %s}
				spec: {serviceAccountName: %s, schedulerName: none, containers: [{name: app, image: none}]}
				""".formatted(name, metadata, serviceAccount)).inNamespace(arena.namespace).create();
	}

	private static ObjectMeta metadata(String pod) {
		return arena.admin.pods().inNamespace(arena.namespace).withName(pod).require().getMetadata();
	}

}
