package io.leaderelection.forwarding;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;

import javax.net.ssl.SSLContext;

import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreDetails;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A key with a certificate that it has signed itself.
 */
record Identity(Path store) {

	static Identity create(String names) throws Exception {
		Path directory = Files.createTempDirectory(Files.createDirectories(Path.of("target")), "identity");
		Path store = directory.resolve("keys.p12").toAbsolutePath();
		Process keytool = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
				"-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC", "-dname", "CN=shop", "-ext",
				"san=" + names, "-keystore", store.toString(), "-storepass", Server.PASSWORD)
			.redirectErrorStream(true)
			.redirectOutput(directory.resolve("keytool.log").toFile())
			.start();
		assertThat(keytool.waitFor()).isZero();
		return new Identity(store);
	}

	KeyStore keys() {
		return new JksSslStoreBundle(
				JksSslStoreDetails.forLocation(this.store.toString()).withPassword(Server.PASSWORD), null)
			.getKeyStore();
	}

	SSLContext trustingIt() {
		return SslBundle.of(SslStoreBundle.of(null, null, keys())).createSslContext();
	}

	SSLContext serving() {
		return SslBundle.of(SslStoreBundle.of(keys(), Server.PASSWORD, null), SslBundleKey.of(Server.PASSWORD))
			.createSslContext();
	}

}
