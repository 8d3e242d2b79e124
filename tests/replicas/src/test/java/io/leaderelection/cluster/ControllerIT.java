package io.leaderelection.cluster;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.harness.Child;
import io.leaderelection.harness.PodView;
import io.leaderelection.harness.Project;
import io.leaderelection.harness.Release;
import io.leaderelection.recorder.RecordedWork;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The sample as a controller, from a namespace that has no certificate yet.
 */
@Tag("long")
class ControllerIT extends ReleaseSuite {

	private static final String SECRET = "secret/sample-certificate";

	@AfterEach
	void removeWhatHasNoNamespace() {
		if (this.release != null) {
			this.release.kubectl("delete", "validatingwebhookconfiguration,clusterrole,clusterrolebinding",
					this.release.namespace + ".sample-certificate", "--ignore-not-found");
		}
	}

	@Test
	void everyReplicaServesTheWebhookWhileOneReconcilesAndRotates() {
		this.release.helm(PAIR, NO_EXPIRY, "--values=" + Project.ROOT.resolve("sample-app/controller-values.yaml"),
				"--values=" + this.release.write("""
						env:
						  - {name: SPRING_PROFILES_ACTIVE, value: controller}
						  - {name: SPRING_MAIN_SOURCES, value: %s}
						  - {name: SAMPLE_CERTIFICATE_ROTATIONPERIOD, value: 8s}
						  - {name: JAVA_TOOL_OPTIONS, value: -Xmx256m -Drecorder.period=25000000}
						""".formatted(RecordedWork.class.getName())));
		List<PodView> pods = this.release.awaitPods(2, PodView::isReady);
		Release.await("the API server's first call of the webhook")
			.untilAsserted(() -> assertThat(apply("secretive", "password")).contains("A password belongs in a Secret"));
		assertThat(apply("kept", "first")).contains("created");
		assertThat(apply("dropped", "first")).contains("created");
		awaitCopies(Map.of("kept-copy", "first", "dropped-copy", "first"));

		String authority = secret("ca.crt");
		String first = secret("tls.crt");
		Path trusted = this.release.write(authority);
		Release.await("a later certificate on every replica").until(() -> {
			assertThat(apply("secretive", "password")).contains("A password belongs in a Secret");
			String latest = secret("tls.crt");
			return !latest.equals(first)
					&& pods.stream().allMatch((pod) -> review(pod, trusted).contains(latest.strip()));
		});
		assertThat(pods).allMatch((pod) -> review(pod, trusted).contains("\"allowed\":true"));

		// The frozen leader does not see the deletion.
		PodView leader = this.release.watchedLeader();
		this.release.signal(leader, "app", "STOP");
		this.release.kubectl("delete", "configmap", "dropped");
		this.release.signal(leader, "app", "KILL");
		awaitCopies(Map.of("kept-copy", "first"));
		Release.await("a call of the webhook after the crash")
			.untilAsserted(() -> assertThat(apply("kept", "second")).doesNotContain("Error"));
		awaitCopies(Map.of("kept-copy", "second"));
		String inherited = secret("tls.crt");
		Release.await("the successor's rotation").until(() -> !secret("tls.crt").equals(inherited));
		assertThat(secret("ca.crt")).isEqualTo(authority);
	}

	/** Gives what kubectl says, whether or not it succeeds. */
	private String apply(String name, String key) {
		Path file = this.release.write("""
				apiVersion: v1
				kind: ConfigMap
				metadata: {name: %s, labels: {sample.leaderelection.io/mirror: ""}}
				data: {%s: value}
				""".formatted(name, key));
		try (Child kubectl = new Child(
				this.release.node.inside(this.release.kubectlCommand("apply", "-f", file.toString())))) {
			kubectl.awaitExit();
			return kubectl.output();
		}
	}

	private void awaitCopies(Map<String, String> keyByName) {
		Release.await("the copies")
			.untilAsserted(() -> assertThat(this.release.get("configmaps")
				.path("items")
				.valueStream()
				.filter((each) -> nameOf(each).endsWith("-copy"))
				.collect(Collectors.toMap(ControllerIT::nameOf, (each) -> each.path("data").fieldNames().next())))
				.isEqualTo(keyByName));
	}

	private static String nameOf(JsonNode object) {
		return object.at("/metadata/name").asText();
	}

	private String secret(String entry) {
		return new String(Base64.getDecoder().decode(this.release.get(SECRET).path("data").path(entry).asText()),
				StandardCharsets.US_ASCII);
	}

	/** One pod's answer under the Service's name, and then its certificate. */
	private String review(PodView pod, Path trusted) {
		String host = Release.NAME + "." + this.release.namespace + ".svc:8080";
		return this.release.curl("--cacert", trusted.toString(), "--resolve", host + ":" + pod.address(), "--json",
				"{}", "--write-out", "%{certs}", "https://" + host + "/validate");
	}

}
