package io.leaderelection.demo;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.leaderelection.harness.Application;
import io.leaderelection.harness.Arena;
import io.leaderelection.harness.Replica;
import io.leaderelection.harness.Waits;

import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;

/**
 * Runs the sample as a controller, through a rotation of its certificate and a crash. The
 * demo calls the webhook itself, since an API server cannot reach these processes.
 */
final class ControllerDemo {

	private static final String REVIEW = """
			{"request": {"uid": "1", "object": {"data": {"password": "hunter2"}}}}""";

	private final Stage stage;

	private final String source;

	ControllerDemo(Stage stage) {
		this.stage = stage;
		this.source = stage.name + "-menu";
		stage.configMaps.addAll(List.of(this.source, this.source + "-copy"));
	}

	void run() {
		System.out.println("Starting two replicas under the Lease " + this.stage.lease() + ", with no certificate yet");
		Application sample = Application.sample()
			.with(Arena.QUICK)
			.with("--spring.profiles.active=controller", "--sample.certificate.secret-name=" + this.stage.name + "-tls",
					"--sample.certificate.rotation-period=8s");
		Replica alpha = this.stage.start("alpha", sample);
		alpha.awaitOutput("Issued the certificate");
		Replica bravo = this.stage.start("bravo", sample);
		bravo.awaitOutput("Serving the certificate");
		System.out.println("\nalpha leads, and has put a certificate in a Secret. Both serve the webhook with it:");
		String first = serialOf(review(alpha));
		showReviews();

		System.out.println("\nWaiting until alpha has rotated it, and both have reloaded");
		Waits.await("a later certificate").pollInterval(Duration.ofMillis(500)).until(() -> {
			List<String> serials = this.stage.running().stream().map((each) -> serialOf(review(each))).toList();
			return !serials.contains(first) && serials.stream().distinct().count() == 1;
		});
		showReviews();

		System.out.println("\nCreating the ConfigMap " + this.source);
		this.stage.client.configMaps()
			.inNamespace(this.stage.namespace)
			.resource(new ConfigMapBuilder().withNewMetadata()
				.withName(this.source)
				.withLabels(Map.of("sample.leaderelection.io/mirror", "true"))
				.endMetadata()
				.addToData("soup", "leek")
				.build())
			.create();
		alpha.awaitOutput("Reconciled " + this.stage.namespace + "/" + this.source);
		System.out.println("  alpha has made its copy: " + configMap(this.source + "-copy").require().getData());

		System.out.println("\nKilling alpha (SIGKILL), and deleting the ConfigMap while nobody leads");
		alpha.kill();
		alpha.awaitExit();
		configMap(this.source).delete();
		showReviews();
		Waits.await("the end of the copy").until(() -> configMap(this.source + "-copy").get() == null);
		System.out.println("  " + this.stage.ledger.awaitWork().name() + " has removed the copy, as the new leader");
		this.stage.ledger.assertNoOverlap();
		System.out.println("\nNo two replicas worked at once.");
	}

	private Resource<ConfigMap> configMap(String name) {
		return this.stage.client.configMaps().inNamespace(this.stage.namespace).withName(name);
	}

	private void showReviews() {
		for (Replica replica : this.stage.running()) {
			HttpResponse<String> answer = review(replica);
			System.out.printf("  %s answers: %s (certificate %s)%n", replica.name(),
					Waits.get(() -> new ObjectMapper().readTree(answer.body())).at("/response/status/message").asText(),
					serialOf(answer));
		}
	}

	/** On a new connection, which trusts only the authority in the Secret. */
	private HttpResponse<String> review(Replica replica) {
		String authority = this.stage.client.secrets()
			.inNamespace(this.stage.namespace)
			.withName(this.stage.name + "-tls")
			.require()
			.getData()
			.get("ca.crt");
		PemContent pem = PemContent.of(new String(Base64.getDecoder().decode(authority), StandardCharsets.US_ASCII));
		SslBundle trust = SslBundle.of(new PemSslStoreBundle(null, PemSslStore.of(pem.getCertificates(), null)));
		HttpRequest request = HttpRequest
			.newBuilder(URI.create("https://localhost:" + replica.uri("").getPort() + "/validate"))
			.header("Content-Type", "application/json")
			.POST(HttpRequest.BodyPublishers.ofString(REVIEW))
			.build();
		return Waits.get(() -> HttpClient.newBuilder()
			.sslContext(trust.createSslContext())
			.build()
			.send(request, HttpResponse.BodyHandlers.ofString()));
	}

	private static String serialOf(HttpResponse<String> answer) {
		return ((X509Certificate) Waits.get(() -> answer.sslSession().orElseThrow().getPeerCertificates())[0])
			.getSerialNumber()
			.toString(16);
	}

}
