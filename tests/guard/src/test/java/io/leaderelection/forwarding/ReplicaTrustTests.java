package io.leaderelection.forwarding;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.core.env.StandardEnvironment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * No certificate here names the address at which its server is reached, as in a pod.
 */
@Tag("slow")
class ReplicaTrustTests {

	private static Identity own;

	private static Identity renewed;

	private static Identity stranger;

	@BeforeAll
	static void createIdentities() throws Exception {
		own = Identity.create("dns:shop.example");
		renewed = Identity.create("dns:shop.example");
		stranger = Identity.create("dns:other.example");
	}

	@Test
	void aReplicaWithTheSameCertificateIsBelieved() throws Exception {
		assertThat(reach(own, stranger)).isEqualTo(204);
	}

	@Test
	void soIsOneWithATrustedCertificateForTheSameNames() throws Exception {
		assertThat(reach(renewed, renewed)).isEqualTo(204);
	}

	@Test
	void theNamesAloneAreNotEnough() {
		assertThatThrownBy(() -> reach(renewed, stranger)).isInstanceOf(SSLHandshakeException.class);
	}

	@Test
	void norIsTrustAlone() {
		assertThatThrownBy(() -> reach(stranger, stranger)).isInstanceOf(SSLHandshakeException.class);
	}

	private static int reach(Identity served, Identity trusted) throws Exception {
		StandardEnvironment environment = new StandardEnvironment();
		TestPropertyValues.of("server.ssl.bundle=web").applyTo(environment);
		SSLContext tls = ReplicaTrust.ofServer(environment, new DefaultSslBundleRegistry("web",
				SslBundle.of(SslStoreBundle.of(own.keys(), Server.PASSWORD, trusted.keys()))));
		HttpsServer server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
		server.setHttpsConfigurator(new HttpsConfigurator(served.serving()));
		server.createContext("/", (exchange) -> exchange.sendResponseHeaders(204, -1));
		server.start();
		try {
			return HttpClient.newBuilder()
				.sslContext(tls)
				.build()
				.send(HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + server.getAddress().getPort())).build(),
						BodyHandlers.discarding())
				.statusCode();
		}
		finally {
			server.stop(0);
		}
	}

}
