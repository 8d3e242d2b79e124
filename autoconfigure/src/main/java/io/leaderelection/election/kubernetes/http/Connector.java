package io.leaderelection.election.kubernetes.http;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

import javax.net.ssl.SNIHostName;

import io.fabric8.kubernetes.api.model.Cluster;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.TokenRefreshInterceptor;
import io.fabric8.kubernetes.client.utils.Utils;
import io.leaderelection.election.support.LogText;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens connections with fabric8's configuration, credentials and TLS.
 */
public final class Connector {

	private static final Logger logger = LoggerFactory.getLogger(Connector.class);

	private final Config config;

	private final boolean followsKubeconfig;

	private final Route route;

	private final @Nullable SNIHostName serverName;

	private final AtomicBoolean stale = new AtomicBoolean();

	private volatile HttpClient.@Nullable Builder loaded;

	private volatile boolean reloadFails;

	private @Nullable Map<String, Interceptor> interceptors;

	/**
	 * Checks the settings, without a request.
	 * @throws UnusableConnectionException if they cannot work
	 */
	public Connector(Config config) {
		Optional<Cluster> cluster = Kubeconfig.clusterOf(config);
		this.config = config;
		this.followsKubeconfig = cluster.isPresent();
		this.route = Route.of(config, cluster.map(Cluster::getProxyUrl).orElse(null));
		this.serverName = cluster.map(Cluster::getTlsServerName)
			.filter(Utils::isNotNullOrEmpty)
			.map(SNIHostName::new)
			.orElse(null);
		checkNames();
		Certificates.check(config);
	}

	/** Java's client checks the certificate, and against the host if that is a name. */
	private void checkNames() {
		if (this.config.isDisableHostnameVerification() && !this.config.isTrustCerts()) {
			throw new UnusableConnectionException("The election cannot skip the check of the API server's host name.",
					"Unset KUBERNETES_DISABLE_HOSTNAME_VERIFICATION, or the client's disableHostnameVerification, and address the server as its certificate does.");
		}
		if (this.serverName != null && !this.route.allowsServerName(this.serverName.getAsciiName())) {
			throw new UnusableConnectionException(
					"The kubeconfig's tls-server-name cannot replace the host name in " + this.route + ".",
					"Give the kubeconfig's server as an IP address, or remove tls-server-name.");
		}
	}

	/**
	 * Made once, since they hold the token, and not at startup, which they would slow.
	 */
	private synchronized Map<String, Interceptor> interceptors() {
		if (this.interceptors == null) {
			this.interceptors = newInterceptors();
		}
		return this.interceptors;
	}

	private Map<String, Interceptor> newInterceptors() {
		// The factory is for requests to an OpenID Connect provider.
		Map<String, Interceptor> interceptors = HttpClientUtils.createApplicableInterceptors(this.config,
				() -> new BlockingJdkBuilder(null));
		// A pod's token is a local file, which needs no thread to read.
		if (this.config.getOauthTokenProvider() != null || this.config.getFile() != null) {
			interceptors.computeIfPresent(TokenRefreshInterceptor.NAME,
					(name, source) -> new LastKnownToken(source, this.config));
		}
		String proxyAuthorization = this.route.proxyAuthorization();
		if (proxyAuthorization != null) {
			interceptors.put("PROXY", new Interceptor() {

				@Override
				public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
					builder.setHeader("Proxy-Authorization", proxyAuthorization);
				}

			});
		}
		return interceptors;
	}

	/** The server and the way there, without credentials. */
	public String describeRoute() {
		return this.route.toString();
	}

	Route route() {
		return this.route;
	}

	/** Makes the next connection read the certificates again. */
	void suspectCertificates() {
		this.stale.set(true);
	}

	// No lock, so that a slow credential plugin holds up one request and not all.
	HttpClient open() {
		HttpClient.Builder builder = this.loaded;
		if (builder == null) {
			builder = load(this.config);
		}
		else if (this.stale.getAndSet(false)) {
			builder = reload(builder);
		}
		return builder.build();
	}

	private HttpClient.Builder reload(HttpClient.Builder previous) {
		try {
			Config refreshed = this.followsKubeconfig ? this.config.refresh() : this.config;
			HttpClient.Builder builder = load(
					Kubeconfig.isSameServer(refreshed.getMasterUrl(), this.config.getMasterUrl()) ? refreshed
							: this.config);
			this.reloadFails = false;
			return builder;
		}
		catch (RuntimeException ex) {
			if (!this.reloadFails) {
				logger.warn("Cannot read the certificates for {} again, so the old ones stay in use: {}", this.route,
						(ex instanceof UnusableConnectionException unusable) ? unusable.problem()
								: LogText.of(Kubeconfig.problem(ex)));
			}
			this.reloadFails = true;
			return previous;
		}
	}

	private HttpClient.Builder load(Config certificates) {
		Certificates.check(certificates);
		HttpClient.Builder builder = new BlockingJdkBuilder(this.serverName);
		try {
			builder.sslContext(SSLUtils.keyManagers(certificates), SSLUtils.trustManagers(certificates));
		}
		catch (GeneralSecurityException | IOException ex) {
			throw new UnusableConnectionException("The certificates cannot be loaded: " + Answers.cause(ex),
					"Check the JVM's trust store.");
		}
		this.route.applyTo(builder);
		interceptors().forEach(builder::addOrReplaceInterceptor);
		// On HTTP/2 a second attempt would share the first one's dead socket.
		builder.preferHttp11()
			.tlsVersions(this.config.getTlsVersions())
			.tag(new RequestConfigBuilder(this.config.getRequestConfig()).withRequestRetryBackoffLimit(0).build());
		this.loaded = builder;
		return builder;
	}

}
