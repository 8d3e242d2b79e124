package io.leaderelection.election.kubernetes.http;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import io.fabric8.kubernetes.api.model.AuthProviderConfig;
import io.fabric8.kubernetes.api.model.Context;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.OAuthTokenProvider;
import io.fabric8.kubernetes.client.http.TlsVersion;
import org.jspecify.annotations.Nullable;

/**
 * The settings of the application's own fabric8 client, as our relocated copy needs them.
 * Credentials are read at each use, since the application may replace them, and its own
 * fabric8 renews them.
 */
public final class LentConfig extends Config {

	/** The application's {@code KubernetesClient}. */
	public static final String CLIENT = unrelocated("client.KubernetesClient");

	/** The application's types that are called by reflection. */
	public static final List<String> TYPES = List.of(CLIENT, unrelocated("client.Client"), unrelocated("client.Config"),
			unrelocated("client.SundrioConfig"), unrelocated("client.OAuthTokenProvider"),
			unrelocated("api.model.NamedContext"), unrelocated("api.model.Context"),
			unrelocated("api.model.AuthProviderConfig"));

	private final Foreign lender;

	LentConfig(Foreign lender) {
		super(false);
		this.lender = lender;
		copyTls();
		copyProxy();
		copyIdentity();
		setMasterUrl(lender.text("getMasterUrl"));
		setNamespace(lender.text("getNamespace"));
		copyContext();
	}

	/** The settings of a client, whose type is the one that {@link #CLIENT} names. */
	public static Config of(Class<?> clientType, Object client) {
		return new LentConfig(new Foreign(clientType, client).requiredPart("getConfiguration"));
	}

	// The build would relocate the whole name, even in a string.
	private static String unrelocated(String type) {
		return String.join(".", "io", "fabric8.kubernetes", type);
	}

	private void copyTls() {
		setTrustCerts(this.lender.value("isTrustCerts", Boolean.class));
		setDisableHostnameVerification(this.lender.value("isDisableHostnameVerification", Boolean.class));
		setCaCertFile(this.lender.text("getCaCertFile"));
		setClientCertFile(this.lender.text("getClientCertFile"));
		setClientKeyFile(this.lender.text("getClientKeyFile"));
		setClientKeyAlgo(this.lender.text("getClientKeyAlgo"));
		setClientKeyPassphrase(this.lender.text("getClientKeyPassphrase"));
		setTrustStoreFile(this.lender.text("getTrustStoreFile"));
		setTrustStorePassphrase(this.lender.text("getTrustStorePassphrase"));
		setKeyStoreFile(this.lender.text("getKeyStoreFile"));
		setKeyStorePassphrase(this.lender.text("getKeyStorePassphrase"));
		Enum<?>[] versions = this.lender.value("getTlsVersions", Enum[].class);
		if (versions != null) {
			setTlsVersions(Stream.of(versions).map(Enum::name).map(TlsVersion::valueOf).toArray(TlsVersion[]::new));
		}
	}

	private void copyProxy() {
		setHttpProxy(this.lender.text("getHttpProxy"));
		setHttpsProxy(this.lender.text("getHttpsProxy"));
		setNoProxy(this.lender.value("getNoProxy", String[].class));
		setProxyUsername(this.lender.text("getProxyUsername"));
		setProxyPassword(this.lender.text("getProxyPassword"));
	}

	@SuppressWarnings("unchecked")
	private void copyIdentity() {
		setUserAgent(this.lender.text("getUserAgent"));
		setImpersonateUsername(this.lender.text("getImpersonateUsername"));
		setImpersonateGroups(this.lender.value("getImpersonateGroups", String[].class));
		setImpersonateExtras(this.lender.value("getImpersonateExtras", Map.class));
		Foreign provider = this.lender.part("getAuthProvider");
		if (provider != null) {
			// The same map, so that both clients see a renewed OpenID Connect token.
			setAuthProvider(new AuthProviderConfig(provider.value("getConfig", Map.class), provider.text("getName")));
		}
	}

	private void copyContext() {
		Foreign named = this.lender.part("getCurrentContext");
		Foreign lent = (named != null) ? named.part("getContext") : null;
		if (named != null && lent != null) {
			Context context = new Context();
			context.setCluster(lent.text("getCluster"));
			context.setUser(lent.text("getUser"));
			setCurrentContext(new NamedContext(context, named.text("getName")));
		}
	}

	@Override
	public Config refresh() {
		return new LentConfig(this.lender.requiredPart("refresh"));
	}

	@Override
	public @Nullable OAuthTokenProvider getOauthTokenProvider() {
		Foreign provider = this.lender.part("getOauthTokenProvider");
		return (provider != null) ? () -> provider.text("getToken") : null;
	}

	@Override
	public @Nullable String getOauthToken() {
		return this.lender.text("getOauthToken");
	}

	@Override
	public @Nullable String getAutoOAuthToken() {
		return this.lender.text("getAutoOAuthToken");
	}

	@Override
	public void setAutoOAuthToken(@Nullable String token) {
		this.lender.set("setAutoOAuthToken", token);
	}

	@Override
	public @Nullable String getUsername() {
		return this.lender.text("getUsername");
	}

	@Override
	public @Nullable String getPassword() {
		return this.lender.text("getPassword");
	}

	@Override
	@SuppressWarnings("unchecked")
	public @Nullable Map<String, String> getCustomHeaders() {
		return this.lender.value("getCustomHeaders", Map.class);
	}

	@Override
	public @Nullable String getCaCertData() {
		return this.lender.text("getCaCertData");
	}

	@Override
	public @Nullable String getClientCertData() {
		return this.lender.text("getClientCertData");
	}

	@Override
	public @Nullable String getClientKeyData() {
		return this.lender.text("getClientKeyData");
	}

	@Override
	public @Nullable File getFile() {
		return this.lender.value("getFile", File.class);
	}

	@Override
	public @Nullable File getFileWithAuthInfo() {
		// Version 6 reads only one kubeconfig.
		return this.lender.has("getFileWithAuthInfo") ? this.lender.value("getFileWithAuthInfo", File.class)
				: getFile();
	}

}
