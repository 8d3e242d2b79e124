package io.leaderelection.transport;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BufferUtil;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import org.jspecify.annotations.Nullable;

import io.leaderelection.election.LeaseStore;

/**
 * Single attempts with a hard deadline, on connections of its own.
 * <p>
 * It speaks HTTP/1.1, where a request that times out takes its connection with it. On
 * HTTP/2 every retry would go down the same dead connection.
 */
public final class ApiClient implements AutoCloseable {

	private final Config config;

	private final ObjectMapper json = new ObjectMapper();

	private @Nullable HttpClient http;

	public ApiClient(Config config) {
		this.config = config;
	}

	public synchronized HttpClient connect() {
		if (this.http == null) {
			this.http = transport().newBuilder(this.config)
				.preferHttp11()
				.tag(new RequestConfigBuilder(this.config.getRequestConfig()).withRequestRetryBackoffLimit(0).build())
				.build();
		}
		return this.http;
	}

	private static HttpClient.Factory transport() {
		HttpClient.Factory chosen = HttpClientUtils.getHttpClientFactory();
		return chosen.getClass().getName().equals(InlineJdkTransport.REPLACES) ? new InlineJdkTransport() : chosen;
	}

	public JsonNode get(String path, Duration timeout) throws ApiException {
		return call("GET", path, null, timeout);
	}

	public JsonNode call(String method, String path, @Nullable JsonNode body, Duration timeout) throws ApiException {
		HttpClient client = connect();
		HttpRequest.Builder request = client.newHttpRequestBuilder()
			.uri(url(path))
			.timeout(timeout.toMillis() + 1, TimeUnit.MILLISECONDS);
		if (body != null) {
			request.method(method, method.equals("PATCH") ? "application/merge-patch+json" : "application/json",
					body.toString());
		}
		long deadline = System.nanoTime() + timeout.toNanos();
		ByteArrayOutputStream received = new ByteArrayOutputStream();
		HttpResponse<AsyncBody> response = await(client.consumeBytes(request.build(), (buffers, source) -> {
			received.write(BufferUtil.toArray(buffers));
			source.consume();
		}), deadline);
		try {
			response.body().consume();
			await(response.body().done(), deadline);
		}
		catch (ApiException ex) {
			// The transport's own timeout ends with the headers.
			response.body().cancel();
			throw ex;
		}
		String text = received.toString(StandardCharsets.UTF_8);
		if (!response.isSuccessful()) {
			throw refusal(response, text);
		}
		return parse(text);
	}

	private ApiException refusal(HttpResponse<?> response, String text) {
		boolean isJson = String.valueOf(response.header("Content-Type")).startsWith("application/json");
		String retryAfter = String.valueOf(response.header("Retry-After"));
		try {
			String message = isJson ? parse(text).path("message").asText(text) : text;
			return new ApiException(response.code(), "HTTP " + response.code() + ": " + message,
					retryAfter.matches("\\d{1,9}") ? Long.parseLong(retryAfter) : 0);
		}
		catch (ApiException ex) {
			return new ApiException(response.code(), "HTTP " + response.code(), 0);
		}
	}

	/**
	 * Watches a collection, whose path has a query, until the listener hears of the end.
	 */
	public LeaseStore.Watch watch(String path, String afterVersion, Duration timeout, WatchListener listener)
			throws ApiException {
		WatchSocket socket = new WatchSocket(this, listener);
		try {
			// Without an origin, the API server refuses the upgrade.
			await(connect().newWebSocketBuilder()
				.header("Origin", this.config.getMasterUrl())
				.uri(URI.create(url(path + "&watch=true&resourceVersion=" + afterVersion)))
				.connectTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
				.buildAsync(socket), System.nanoTime() + timeout.toNanos());
			return socket;
		}
		catch (ApiException ex) {
			socket.close();
			throw ex;
		}
	}

	private <T> T await(CompletableFuture<T> future, long deadline) throws ApiException {
		try {
			return future.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
		}
		catch (TimeoutException ex) {
			future.cancel(true);
			throw new ApiException(this.config.getMasterUrl() + " did not answer in time");
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new ApiException("Interrupted");
		}
		catch (ExecutionException ex) {
			if (ex.getCause() instanceof WebSocketHandshakeException handshake) {
				int code = handshake.getResponse().code();
				throw new ApiException(code, "HTTP " + code + " for the verb \"watch\"", 0);
			}
			throw new ApiException("Cannot reach " + this.config.getMasterUrl() + ": " + ex.getCause());
		}
	}

	JsonNode parse(String text) throws ApiException {
		try {
			return this.json.readTree(text);
		}
		catch (JsonProcessingException ex) {
			throw new ApiException("The answer is not JSON: " + text);
		}
	}

	private String url(String path) {
		String server = this.config.getMasterUrl();
		return server.endsWith("/") ? server + path : server + "/" + path;
	}

	public static String encode(String text) {
		return URLEncoder.encode(text, StandardCharsets.UTF_8);
	}

	@Override
	public synchronized void close() {
		if (this.http != null) {
			this.http.close();
			this.http = null;
		}
	}

}
