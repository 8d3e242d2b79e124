package io.leaderelection.election.kubernetes.http;

import java.net.ProxySelector;
import java.util.List;
import java.util.stream.Stream;

import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;

import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpClientBuilder;
import io.fabric8.kubernetes.client.http.TlsVersion;
import org.jspecify.annotations.Nullable;

/**
 * Builds any number of {@link BlockingJdkClient}s, which share nothing but settings.
 */
final class BlockingJdkBuilder
		extends StandardHttpClientBuilder<BlockingJdkClient, HttpClient.Factory, BlockingJdkBuilder> {

	private final @Nullable SNIHostName serverName;

	BlockingJdkBuilder(@Nullable SNIHostName serverName) {
		super(() -> new BlockingJdkBuilder(serverName));
		this.serverName = serverName;
	}

	@Override
	public HttpClient build() {
		// Nothing that runs on the selector thread blocks, so it needs no pool.
		var jdk = java.net.http.HttpClient.newBuilder()
			.executor(Runnable::run)
			.version(java.net.http.HttpClient.Version.HTTP_1_1)
			.followRedirects(java.net.http.HttpClient.Redirect.NORMAL)
			.sslContext(this.sslContext)
			.sslParameters(sslParameters());
		if (this.proxyType == HttpClient.ProxyType.DIRECT || this.proxyAddress != null) {
			jdk.proxy(ProxySelector.of(this.proxyAddress));
		}
		return new BlockingJdkClient(this, jdk);
	}

	private SSLParameters sslParameters() {
		SSLParameters parameters = new SSLParameters();
		if (this.tlsVersions != null && this.tlsVersions.length > 0) {
			parameters.setProtocols(Stream.of(this.tlsVersions).map(TlsVersion::javaName).toArray(String[]::new));
		}
		if (this.serverName != null) {
			parameters.setServerNames(List.of(this.serverName));
		}
		return parameters;
	}

	@Override
	protected BlockingJdkBuilder newInstance(HttpClient.Factory factory) {
		return new BlockingJdkBuilder(this.serverName);
	}

}
