package io.leaderelection.election.kubernetes.http;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;

import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;

import org.springframework.util.function.ThrowingSupplier;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Self-signed certificates, each of which can be a server's, a client's or a CA's.
 */
enum TestCertificate {

	OLD("ip:127.0.0.1"), NEW("ip:127.0.0.1"), NAMED("dns:api.internal");

	private static final String PASSWORD = "changeit";

	private final CompletableFuture<KeyStore> store;

	TestCertificate(String alternativeName) {
		this.store = CompletableFuture.supplyAsync(ThrowingSupplier.of(() -> generate(alternativeName)));
	}

	private KeyStore generate(String alternativeName) throws Exception {
		Path file = Files.createTempDirectory(Path.of("target"), "certificate").resolve("store.p12");
		Process keytool = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
				"-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-alias", "it",
				"-dname", "CN=" + name(), "-ext", "san=" + alternativeName, "-keystore", file.toString(), "-storepass",
				PASSWORD)
			.start();
		assertThat(keytool.waitFor()).isZero();
		return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
	}

	String certificate() throws Exception {
		return pem("CERTIFICATE", this.store.join().getCertificate("it").getEncoded());
	}

	String key() throws Exception {
		return pem("PRIVATE KEY", this.store.join().getKey("it", PASSWORD.toCharArray()).getEncoded());
	}

	private static String pem(String type, byte[] bytes) {
		return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n".formatted(type,
				Base64.getMimeEncoder().encodeToString(bytes));
	}

	/** For a server with this certificate, which may demand another of its clients. */
	HttpsConfigurator server(TestCertificate client) throws Exception {
		KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
		keys.init(this.store.join(), PASSWORD.toCharArray());
		TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
		trust.init(((client != null) ? client : this).store.join());
		SSLContext context = SSLContext.getInstance("TLS");
		context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
		return new HttpsConfigurator(context) {

			@Override
			public void configure(HttpsParameters connection) {
				SSLParameters parameters = context.getDefaultSSLParameters();
				parameters.setNeedClientAuth(client != null);
				connection.setSSLParameters(parameters);
			}

		};
	}

}
