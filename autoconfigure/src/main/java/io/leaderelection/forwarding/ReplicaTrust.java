package io.leaderelection.forwarding;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;

import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.WebServerSslBundle;
import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;

/**
 * Says whom to believe over TLS. A pod's IP is seldom in its certificate, so a replica is
 * known by being certified as what this one is. No key is offered in return: the receiver
 * could take it for the user's.
 */
final class ReplicaTrust extends X509ExtendedTrustManager {

	private volatile SslBundle own;

	private ReplicaTrust(SslBundle own) {
		this.own = own;
	}

	/** Null unless the web server has TLS. */
	static @Nullable SSLContext ofServer(Environment environment, @Nullable SslBundles bundles)
			throws GeneralSecurityException {
		Ssl ssl = Binder.get(environment).bind("server.ssl", Ssl.class).orElse(null);
		if (ssl == null || !ssl.isEnabled()) {
			return null;
		}
		ReplicaTrust trust = new ReplicaTrust(WebServerSslBundle.get(ssl, bundles));
		if (bundles != null && StringUtils.hasText(ssl.getBundle())) {
			bundles.addBundleUpdateHandler(ssl.getBundle(), (renewed) -> trust.own = renewed);
		}
		SSLContext context = SSLContext.getInstance("TLS");
		context.init(new KeyManager[0], new TrustManager[] { trust }, null);
		return context;
	}

	@Override
	public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
		SslBundle bundle = this.own;
		List<X509Certificate> served = servedCertificates(bundle);
		if (served.contains(chain[0])) {
			return;
		}
		X509ExtendedTrustManager usual = (X509ExtendedTrustManager) bundle.getManagers().getTrustManagers()[0];
		for (X509Certificate certificate : served) {
			if (names(certificate).equals(names(chain[0]))) {
				// As after a renewal. Without the engine, the host's name is not checked.
				usual.checkServerTrusted(chain, type);
				return;
			}
		}
		usual.checkServerTrusted(chain, type, engine);
	}

	private static List<X509Certificate> servedCertificates(SslBundle bundle) throws CertificateException {
		KeyStore keys = bundle.getStores().getKeyStore();
		List<X509Certificate> served = new ArrayList<>();
		try {
			for (String alias : (keys != null) ? Collections.list(keys.aliases()) : List.<String>of()) {
				if (keys != null && keys.isKeyEntry(alias)
						&& keys.getCertificate(alias) instanceof X509Certificate certificate) {
					served.add(certificate);
				}
			}
		}
		catch (KeyStoreException ex) {
			throw new CertificateException(ex);
		}
		return served;
	}

	private static List<Object> names(X509Certificate certificate) throws CertificateException {
		Collection<List<?>> alternatives = certificate.getSubjectAlternativeNames();
		return List.of(certificate.getSubjectX500Principal(),
				(alternatives != null) ? Set.copyOf(alternatives) : Set.of());
	}

	@Override
	public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
		throw unused();
	}

	@Override
	public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
		throw unused();
	}

	@Override
	public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
		throw unused();
	}

	@Override
	public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
		throw unused();
	}

	@Override
	public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
		throw unused();
	}

	private static CertificateException unused() {
		return new CertificateException("Only for a client that uses an SSLEngine");
	}

	@Override
	public X509Certificate[] getAcceptedIssuers() {
		return new X509Certificate[0];
	}

}
