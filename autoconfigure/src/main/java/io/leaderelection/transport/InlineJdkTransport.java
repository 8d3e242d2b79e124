package io.leaderelection.transport;

import java.net.http.HttpClient;

import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;

/**
 * fabric8's JDK transport without its thread pool. Nothing that the starter runs on the
 * transport's thread blocks, so the pool would only add threads and hand-offs.
 */
final class InlineJdkTransport extends JdkHttpClientFactory {

	static final String REPLACES = "io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory";

	@Override
	protected HttpClient.Builder createNewHttpClientBuilder() {
		return HttpClient.newBuilder().executor(Runnable::run);
	}

}
