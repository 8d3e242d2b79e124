package io.leaderelection.election.kubernetes.http;

import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpClient.ProxyType;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import org.jspecify.annotations.Nullable;

/**
 * The API server and the way there. It is chosen once and handed to the transport, so
 * that the route in a message is the one that was taken.
 */
final class Route {

	private static final String WITHHELD_SCHEMES = "jdk.http.auth.tunneling.disabledSchemes";

	private final URI server;

	private final @Nullable Via via;

	private Route(URI server, @Nullable Via via) {
		this.server = server;
		this.via = via;
		if (proxyAuthorization() != null && server.getScheme().equalsIgnoreCase("https")
				&& System.getProperty(WITHHELD_SCHEMES, "Basic").toLowerCase(Locale.ROOT).contains("basic")) {
			throw new UnusableConnectionException(
					"Java would not send the proxy's password on the way to " + this + ".",
					"Start the JVM with -D" + WITHHELD_SCHEMES + "=\"\", or add the API server to NO_PROXY.");
		}
	}

	static Route of(Config config, @Nullable String kubeconfigProxy) {
		URI server = parse(config.getMasterUrl().replaceFirst("/$", ""), "The API server's address",
				List.of("https", "http"),
				"Correct KUBERNETES_MASTER, or the server in the kubeconfig. It looks like https://10.96.0.1:443.");
		if (kubeconfigProxy != null && !kubeconfigProxy.isBlank()) {
			return new Route(server, Via.of(kubeconfigProxy, "the kubeconfig's proxy-url", config));
		}
		boolean secure = server.getScheme().equalsIgnoreCase("https");
		String proxy = secure ? config.getHttpsProxy() : config.getHttpProxy();
		if (proxy == null || proxy.isBlank()) {
			return new Route(server, Via.ofJvm(server));
		}
		return new Route(server, NoProxy.exempts(config.getNoProxy(), server) ? null
				: Via.of(proxy, (secure ? "HTTPS_PROXY" : "HTTP_PROXY") + " or the client's settings", config));
	}

	private static URI parse(String text, String what, List<String> schemes, String remedy) {
		String problem;
		try {
			URI uri = new URI(text.strip()).parseServerAuthority();
			if (uri.getHost() != null && uri.getPort() <= 65_535
					&& schemes.contains(String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT))) {
				return uri;
			}
			problem = "It needs a host, a port up to 65535 and a scheme out of " + schemes;
		}
		catch (URISyntaxException ex) {
			problem = ex.getReason();
		}
		// A password may hold any character, so all up to the last @ goes.
		throw new UnusableConnectionException(
				what + " is '" + text.replaceFirst("(?s)^(\\w+://)?.*@", "$1***@") + "'. " + problem + ".", remedy);
	}

	URI resolve(String path) {
		return URI.create(this.server + "/" + path);
	}

	/** Java's client presents another name only to a server that is given by address. */
	boolean allowsServerName(String name) {
		String host = this.server.getHost();
		return host.equalsIgnoreCase(name) || host.matches("[\\d.]+|\\[.*]");
	}

	@Nullable String proxyAuthorization() {
		return (this.via != null) ? this.via.authorization : null;
	}

	void applyTo(HttpClient.Builder builder) {
		builder.proxyType((this.via != null) ? ProxyType.HTTP : ProxyType.DIRECT)
			.proxyAddress((this.via != null) ? this.via.address : null)
			.proxyAuthorization(proxyAuthorization());
	}

	@Override
	public String toString() {
		return Secrets.hide(this.server.toString())
				+ ((this.via != null) ? " (through " + this.via + ")" : " (direct)");
	}

	private record Via(InetSocketAddress address, @Nullable String authorization, String source) {

		static Via of(String text, String source, Config config) {
			// Java's client speaks only plain HTTP to a proxy.
			URI proxy = parse(text.contains("://") ? text : "http://" + text.strip(), "The proxy from " + source,
					List.of("http"),
					"Write it as http://host:port, with a password percent-encoded, or add the API server to NO_PROXY. SOCKS and TLS to a proxy are not supported.");
			String user = (config.getProxyUsername() != null)
					? config.getProxyUsername() + ":" + config.getProxyPassword() : null;
			String credentials = (proxy.getUserInfo() != null) ? proxy.getUserInfo() : user;
			return new Via(
					InetSocketAddress.createUnresolved(proxy.getHost(), (proxy.getPort() != -1) ? proxy.getPort() : 80),
					(credentials != null) ? HttpClientUtils.basicCredentials(credentials) : null, source);
		}

		/** Like the JDK's client, this takes the first choice, if it is an HTTP proxy. */
		static @Nullable Via ofJvm(URI server) {
			return Objects.requireNonNullElse(ProxySelector.getDefault(), ProxySelector.of(null))
				.select(server)
				.stream()
				.findFirst()
				.filter((proxy) -> proxy.type() == Proxy.Type.HTTP)
				.map((proxy) -> new Via((InetSocketAddress) proxy.address(), null,
						"the JVM's settings, such as https.proxyHost"))
				.orElse(null);
		}

		@Override
		public String toString() {
			return "the HTTP proxy " + this.address.getHostString() + ":" + this.address.getPort() + " from "
					+ this.source;
		}

	}

}
