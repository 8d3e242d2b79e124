package io.leaderelection.election.kubernetes.http;

import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.nio.channels.UnresolvedAddressException;
import java.util.concurrent.ExecutionException;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.kubernetes.http.Clients.LEASES;
import static io.leaderelection.election.kubernetes.http.Clients.PATIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowable;

@Timeout(60)
class RouteTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			127.0.0.1:6443 | *.corp.example,127.0.0.1 | true
			127.0.0.1:6443 | 'my_host, 127.0.0.0/8' | true
			127.0.0.1:6443 | 127.0.0.1:6443 | true
			127.0.0.1:6443 | 127.* | true
			127.0.0.1:6443 | * | true
			127.0.0.1:6443 | ',localhost' | true
			[::1]:6443 | [::1] | true
			[::1]:6443 | ::1/128 | true
			api.corp.example | *.CORP.example | true
			api.corp.example | .corp.example:443 | true
			api.corp.example | *.other.example,<local> | false
			127.0.0.1:6443 | 127.0.0.1:80,127.0.0.2,10.0.0.0/8,127.0.0.1/99 | false
			""")
	void noProxyIsReadAsPeopleWriteIt(String server, String noProxy, boolean direct) {
		Config config = Clients.to("https://" + server)
			.withHttpsProxy("proxy.example:3128")
			.withNoProxy(noProxy.split(","))
			.build();
		assertThat(new Connector(config).describeRoute()).endsWith(direct ? " (direct)"
				: " (through the HTTP proxy proxy.example:3128 from HTTPS_PROXY or the client's settings)");
	}

	@ParameterizedTest
	@ValueSource(strings = { "https://proxy.example", "HTTPS://me:hunter2@proxy.example:3128",
			"socks5://me:hunter2@proxy.example" })
	void aProxyThatWantsTlsOrSocksIsRefusedUnlessTheServerIsExempt(String proxy) {
		ConfigBuilder config = Clients.to("https://127.0.0.1:1").withHttpsProxy(proxy);
		assertThatExceptionOfType(UnusableConnectionException.class).isThrownBy(() -> new Connector(config.build()))
			.withMessageContaining("SOCKS and TLS to a proxy are not supported")
			.withMessageNotContaining("hunter2");
		assertThatExceptionOfType(UnusableConnectionException.class)
			.isThrownBy(() -> Route.of(Clients.to("https://127.0.0.1:1").build(), proxy))
			.withMessageContaining("the kubeconfig's proxy-url");
		assertThat(new Connector(config.withNoProxy("127.0.0.1").build()).describeRoute()).endsWith("(direct)");
	}

	@Test
	void aProxyOfTheJvmThatRefusesIsNamed() throws Exception {
		ProxySelector usual = ProxySelector.getDefault();
		try (RawServer proxy = answering("403 Forbidden")) {
			ProxySelector.setDefault(ProxySelector.of(new InetSocketAddress("127.0.0.1", proxy.port())));
			assertThat(failureOf(Clients.to("https://127.0.0.1:1").build())).contains("403",
					"through the HTTP proxy " + proxy.address() + " from the JVM's settings, such as https.proxyHost");
		}
		finally {
			ProxySelector.setDefault(usual);
		}
	}

	@Test
	void aProxyThatWantsAPasswordIsExplained() throws Exception {
		try (RawServer proxy = answering("407 Who\r\nProxy-Authenticate: Basic realm=\"corp\"")) {
			assertThat(failureOf(Clients.to("https://127.0.0.1:1").withHttpsProxy("http://" + proxy.address()).build()))
				.contains("407", "password in its URL", proxy.address());
		}
	}

	@Test
	void aPasswordThatJavaWouldWithholdIsRefused() {
		Config config = Clients.to("https://127.0.0.1:1").withHttpsProxy("http://me:hunter2@127.0.0.1:2").build();
		assertThatExceptionOfType(UnusableConnectionException.class).isThrownBy(() -> new Connector(config))
			.withMessageContaining("-Djdk.http.auth.tunneling.disabledSchemes=\"\"")
			.withMessageNotContaining("hunter2");
	}

	@Test
	void theHostNameGoesUncheckedOnlyWithTheCertificate() {
		ConfigBuilder config = Clients.to("https://127.0.0.1:1").withDisableHostnameVerification(true);
		assertThatExceptionOfType(UnusableConnectionException.class).isThrownBy(() -> new Connector(config.build()))
			.withMessageContaining("KUBERNETES_DISABLE_HOSTNAME_VERIFICATION");
		assertThat(new Connector(config.withTrustCerts(true).build()).describeRoute()).endsWith("(direct)");
	}

	@Test
	void aBare404IsPutDownToAMock() throws Exception {
		try (RawServer mock = new RawServer((socket) -> {
			RawServer.readHead(socket);
			RawServer.write(socket, "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
		})) {
			assertThat(failureOf(Clients.to("http://" + mock.address()).build())).contains("HTTP 404", "a mock",
					"TestCluster");
		}
	}

	@Test
	void aPageThatRepeatsTheRequestShowsNoCredential() throws Exception {
		try (RawServer proxy = answering("502 Bad Gateway")) {
			assertThat(failureOf(Clients.to("http://127.0.0.1:1")
				.withHttpProxy("http://me:hunter2@" + proxy.address())
				.withOauthToken("eyJ.secret")
				.build())).contains("HTTP 502", "Authorization: Bearer ***", "Proxy-Authorization: Basic ***")
				.doesNotContain("hunter2", "secret");
		}
	}

	@Test
	void aClosedPortIsExplained() {
		assertThat(failureOf(Clients.to("https://127.0.0.1:1").build())).containsIgnoringCase("refused")
			.endsWith(", at https://127.0.0.1:1 (direct)");
	}

	@Test
	void exceptionsWithoutAMessageAreExplained() {
		assertThat(Answers.cause(new ConnectException().initCause(new UnresolvedAddressException())))
			.isEqualTo("the host name does not resolve");
		assertThat(Answers.cause(new ExecutionException(new IllegalStateException())))
			.startsWith("java.lang.IllegalStateException at io.leaderelection.election.kubernetes.http.RouteTests");
	}

	private static RawServer answering(String status) throws Exception {
		return new RawServer((socket) -> {
			String head = RawServer.readHead(socket);
			RawServer.write(socket, "HTTP/1.1 " + status + "\r\nContent-Length: " + head.length() + "\r\n\r\n" + head);
		});
	}

	private static String failureOf(Config config) {
		try (ApiClient api = new ApiClient(new Connector(config))) {
			return catchThrowable(() -> api.get(LEASES, PATIENT)).getMessage();
		}
	}

}
