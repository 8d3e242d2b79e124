package io.leaderelection.election.kubernetes.http;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.utils.TokenRefreshInterceptor;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static io.leaderelection.election.kubernetes.http.Clients.LEASES;
import static io.leaderelection.election.kubernetes.http.Clients.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Timeout(60)
class CredentialTests {

	@TempDir
	private Path directory;

	private final List<String> tokens = new CopyOnWriteArrayList<>();

	// The build's KUBERNETES_MASTER would otherwise win when the kubeconfig is read
	// again.
	@BeforeEach
	void ignoreTheEnvironment() {
		System.setProperty(Config.KUBERNETES_DISABLE_AUTO_CONFIG_SYSTEM_PROPERTY, "true");
	}

	@AfterEach
	void heedTheEnvironment() {
		System.clearProperty(Config.KUBERNETES_DISABLE_AUTO_CONFIG_SYSTEM_PROPERTY);
	}

	@ParameterizedTest
	@CsvSource({ "NEW, OLD, false", "OLD, NEW, false", "NEW, NEW, true" })
	void replacedCertificatesAreReadAgain(TestCertificate authority, TestCertificate own, boolean inline)
			throws Exception {
		StubApiServer first = new StubApiServer(0, TestCertificate.OLD.server(TestCertificate.OLD));
		try (ApiClient api = client(install(first.url(), TestCertificate.OLD, TestCertificate.OLD, inline))) {
			try (first) {
				api.get(LEASES, PATIENT);
			}
			try (StubApiServer second = new StubApiServer(first.port(), authority.server(own))) {
				assertThatThrownBy(() -> api.get(LEASES, PATIENT)).hasMessageStartingWith("Cannot reach");
				install(second.url(), authority, own, inline);
				assertThat(api.get(LEASES, PATIENT).has("items")).isTrue();
			}
		}
	}

	@Test
	void anExpiredClientCertificateIsDroppedWithItsConnection() throws Exception {
		try (StubApiServer server = new StubApiServer(0, TestCertificate.OLD.server(TestCertificate.OLD));
				ApiClient api = client(install(server.url(), TestCertificate.OLD, TestCertificate.OLD, false))) {
			server.answerAll(401);
			assertThatThrownBy(() -> api.get(LEASES, PATIENT)).hasMessageStartingWith("HTTP 401");
			server.heal();
			install(server.url(), TestCertificate.OLD, TestCertificate.NEW, false);
			// This server trusts only the old one, so a failure shows the new one in use.
			assertThatThrownBy(() -> api.get(LEASES, PATIENT)).hasMessageStartingWith("Cannot reach");
		}
	}

	@Test
	void theOldCertificatesStayInUseWhileTheNewAreUnreadable() throws Exception {
		try (StubApiServer server = new StubApiServer(0, TestCertificate.OLD.server(TestCertificate.OLD));
				ApiClient api = client(install(server.url(), TestCertificate.OLD, TestCertificate.OLD, false))) {
			server.answerAll(401);
			assertThatThrownBy(() -> api.get(LEASES, PATIENT)).hasMessageStartingWith("HTTP 401");
			server.heal();
			Files.writeString(this.directory.resolve("certificate-authority"), "");
			assertThat(api.get(LEASES, PATIENT).has("items")).isTrue();
		}
	}

	@Test
	void aReplacedTokenCostsNoRequest() throws Exception {
		try (StubApiServer server = accepting("new");
				ApiClient api = client(kubeconfig("server: " + server.url(), "token: old"))) {
			kubeconfig("server: " + server.url(), "token: new");
			assertThat(api.get(LEASES, PATIENT).has("items")).isTrue();
			assertThat(this.tokens).containsExactly("Bearer old", "Bearer new");
		}
	}

	@Test
	void aTokenProviderThatTheApplicationBlocksDelaysNothing() throws Exception {
		Object applicationLock = new Object();
		try (StubApiServer server = accepting("mine");
				ApiClient api = client(Clients.to(server.url()).withOauthTokenProvider(() -> {
					synchronized (applicationLock) {
						return "mine";
					}
				}).build())) {
			api.get(LEASES, PATIENT);
			synchronized (applicationLock) {
				assertThat(api.get(LEASES, PATIENT).has("items")).isTrue();
			}
		}
	}

	@Test
	@DisabledOnOs(OS.WINDOWS)
	void aPluginThatGivesAClientCertificateDoesNotRunForEveryRequest() throws Exception {
		Path runs = this.directory.resolve("runs");
		ObjectNode credential = JsonNodeFactory.instance.objectNode()
			.put("apiVersion", "client.authentication.k8s.io/v1");
		credential.putObject("status")
			.put("clientCertificateData", TestCertificate.OLD.certificate())
			.put("clientKeyData", TestCertificate.OLD.key());
		Path plugin = Files.writeString(this.directory.resolve("plugin"),
				"echo run >> '%s'\ncat <<'END'\n%s\nEND\n".formatted(runs, credential));
		Config config = kubeconfig("server: https://127.0.0.1:1",
				"exec: {apiVersion: client.authentication.k8s.io/v1, command: /bin/sh, args: ['" + plugin + "']}");
		assertThat(config.getClientCertData()).isNotEmpty();
		Files.delete(runs);

		Interceptor overdue = new TokenRefreshInterceptor(config, () -> new BlockingJdkBuilder(null), Instant.EPOCH);
		Interceptor token = new LastKnownToken(overdue, config);
		HttpRequest.Builder request = new StandardHttpRequest.Builder().uri(config.getMasterUrl());
		for (int i = 0; i < 20; i++) {
			token.before(request, request.build(), null);
		}
		assertThat(Files.readAllLines(runs)).hasSize(1);
	}

	@Test
	void aTokenProviderIsAskedForEveryRequest() throws Exception {
		AtomicReference<String> provided = new AtomicReference<>("first");
		try (StubApiServer server = new StubApiServer();
				ApiClient api = client(Clients.to(server.url()).withOauthTokenProvider(provided::get).build())) {
			server.inject((exchange) -> !this.tokens.add(exchange.getRequestHeaders().getFirst("Authorization")));
			api.get(LEASES, PATIENT);
			provided.set("second");
			Clients.await().until(() -> api.get(LEASES, PATIENT).has("items") && this.tokens.contains("Bearer second"));
		}
	}

	@Test
	void anOpenIdConnectTokenIsRefreshed() throws Exception {
		try (StubApiServer server = accepting("fresh");
				StubApiServer provider = new StubApiServer(0, TestCertificate.OLD.server(null))) {
			provider.inject((exchange) -> StubApiServer.respond(exchange, 200,
					new String(exchange.getRequestBody().readAllBytes()).contains("refresh_token=r1")
							? "{\"id_token\":\"fresh\",\"refresh_token\":\"r2\"}"
							: "{\"token_endpoint\":\"" + provider.url() + "/token\"}"));
			// fabric8 decodes this twice.
			String authority = base64(base64(TestCertificate.OLD.certificate()));
			try (ApiClient api = client(kubeconfig("server: " + server.url(), """
					auth-provider: {name: oidc, config: {id-token: expired, refresh-token: r1, client-id: app,
					  idp-issuer-url: "%s", idp-certificate-authority-data: %s}}""".formatted(provider.url(),
					authority)))) {
				assertThat(api.get(LEASES, PATIENT).has("items")).isTrue();
			}
		}
	}

	@Test
	void aTokenMayEndInALineBreakAndABadOneIsNotShown() throws Exception {
		try (StubApiServer server = accepting("mine");
				ApiClient padded = client(Clients.to(server.url()).withOauthToken("mine\n").build());
				ApiClient broken = client(Clients.to(server.url()).withOauthToken("se\ncret").build())) {
			assertThat(padded.get(LEASES, PATIENT).has("items")).isTrue();
			assertThatThrownBy(() -> broken.get(LEASES, PATIENT)).hasMessageContaining("the header Authorization")
				.hasMessageNotContaining("cret");
		}
	}

	@Test
	void theKubeconfigsProxyAndServerNameAreHonoured() throws Exception {
		List<String> tunnels = new CopyOnWriteArrayList<>();
		try (StubApiServer server = new StubApiServer(0, TestCertificate.NAMED.server(null));
				RawServer proxy = RawServer.tunnelTo(server.port(), tunnels)) {
			String cluster = "server: %s, proxy-url: http://%s, certificate-authority-data: %s".formatted(server.url(),
					proxy.address(), base64(TestCertificate.NAMED.certificate()));
			try (ApiClient named = client(kubeconfig(cluster + ", tls-server-name: api.internal", "token: t"));
					ApiClient unnamed = client(kubeconfig(cluster, "token: t"))) {
				assertThat(named.get(LEASES, PATIENT).has("items")).isTrue();
				assertThat(tunnels).singleElement().asString().startsWith("CONNECT 127.0.0.1:" + server.port());
				assertThatThrownBy(() -> unnamed.get(LEASES, PATIENT))
					.hasMessageContainingAll("No subject alternative names", "from the kubeconfig's proxy-url");
			}
		}
	}

	@Test
	void aServerNameThatJavaWouldIgnoreIsRefused() throws Exception {
		Config other = kubeconfig("server: 'https://localhost:1', tls-server-name: api.internal", "token: t");
		assertThatThrownBy(() -> client(other)).isInstanceOf(UnusableConnectionException.class)
			.hasMessageContaining("as an IP address");
		client(kubeconfig("server: 'https://localhost:1', tls-server-name: localhost", "token: t")).close();
	}

	ApiClient client(Config config) {
		return new ApiClient(new Connector(config));
	}

	StubApiServer accepting(String token) {
		StubApiServer server = new StubApiServer();
		server.inject((exchange) -> {
			String sent = exchange.getRequestHeaders().getFirst("Authorization");
			this.tokens.add(sent);
			return !("Bearer " + token).equals(sent) && StubApiServer.respond(exchange, 401, "{}");
		});
		return server;
	}

	private Config install(String url, TestCertificate authority, TestCertificate own, boolean inline)
			throws Exception {
		return kubeconfig("server: " + url + ", " + entry("certificate-authority", authority.certificate(), inline),
				entry("client-certificate", own.certificate(), inline) + ", " + entry("client-key", own.key(), inline));
	}

	private String entry(String name, String pem, boolean inline) throws Exception {
		return inline ? name + "-data: " + base64(pem)
				: name + ": " + Files.writeString(this.directory.resolve(name), pem);
	}

	private Config kubeconfig(String cluster, String user) throws Exception {
		Path file = Files.writeString(this.directory.resolve("kubeconfig"), """
				current-context: c
				contexts: [{name: c, context: {cluster: c, user: u}}]
				clusters: [{name: c, cluster: {%s}}]
				users: [{name: u, user: {%s}}]
				""".formatted(cluster, user));
		return Config.fromKubeconfig(file.toFile());
	}

	private static String base64(String text) {
		return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
	}

}
