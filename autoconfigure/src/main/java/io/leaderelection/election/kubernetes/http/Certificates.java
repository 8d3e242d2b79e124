package io.leaderelection.election.kubernetes.http;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Objects;
import java.util.concurrent.Callable;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.CertUtils;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Checks at startup that the configured certificates can be read. Loading them into a TLS
 * context is slow, and is left to the election's own threads.
 */
final class Certificates {

	private Certificates() {
	}

	static void check(Config config) {
		if (!config.isTrustCerts() && isSet(config.getCaCertData(), config.getCaCertFile())) {
			read("The API server's CA certificate " + source(config.getCaCertData(), config.getCaCertFile()),
					() -> parseAuthority(config));
			if (Utils.isNotNullOrEmpty(config.getTrustStoreFile())) {
				read("The trust store " + config.getTrustStoreFile(), () -> SSLUtils.trustManagers(config));
			}
		}
		if (isSet(config.getClientCertData(), config.getClientCertFile())) {
			read("The client certificate " + source(config.getClientCertData(), config.getClientCertFile())
					+ " or its key " + source(config.getClientKeyData(), config.getClientKeyFile()),
					() -> SSLUtils.keyManagers(config));
		}
	}

	private static Object parseAuthority(Config config) throws GeneralSecurityException, IOException {
		var certificates = CertificateFactory.getInstance("X509")
			.generateCertificates(
					CertUtils.getInputStreamFromDataOrFile(config.getCaCertData(), config.getCaCertFile()));
		if (certificates.isEmpty()) {
			throw new CertificateException("It holds no certificate");
		}
		return certificates;
	}

	private static void read(String what, Callable<?> reading) {
		try {
			reading.call();
		}
		catch (Exception ex) {
			throw new UnusableConnectionException(what + " cannot be read: " + Answers.cause(ex),
					"Check that it exists, that this user may read it, and that certificates and keys are in PEM format.");
		}
	}

	private static boolean isSet(@Nullable String data, @Nullable String file) {
		return Utils.isNotNullOrEmpty(data) || Utils.isNotNullOrEmpty(file);
	}

	private static String source(@Nullable String data, @Nullable String file) {
		return (data != null) ? "(inline)" : Objects.requireNonNullElse(file, "(not set)");
	}

}
