package io.leaderelection.election.kubernetes.http;

import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.StandardHttpClient;
import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.fabric8.kubernetes.client.http.StandardWebSocketBuilder;
import io.fabric8.kubernetes.client.http.WebSocket;
import io.fabric8.kubernetes.client.http.WebSocketResponse;
import io.leaderelection.election.concurrent.ClosableHttpClient;

/**
 * A fabric8 transport that works on the calling thread, until that is interrupted.
 * fabric8's own JDK transport calls {@code sendAsync}, which completes on the common
 * ForkJoinPool whatever executor the client has, so a parallel stream can hold it up.
 */
final class BlockingJdkClient extends StandardHttpClient<BlockingJdkClient, HttpClient.Factory, BlockingJdkBuilder> {

	private final ClosableHttpClient jdk;

	BlockingJdkClient(BlockingJdkBuilder builder, java.net.http.HttpClient.Builder settings) {
		super(builder, new AtomicBoolean());
		this.jdk = new ClosableHttpClient(settings);
	}

	@Override
	public CompletableFuture<HttpResponse<AsyncBody>> consumeBytesDirect(StandardHttpRequest request,
			AsyncBody.Consumer<List<ByteBuffer>> consumer) {
		try {
			// The body is null when a proxy asks for credentials.
			if (request.isForStreaming()) {
				var response = this.jdk.client().send(translate(request), BodyHandlers.ofPublisher());
				return answer(request, response, (response.body() != null) ? new StreamedBody(response.body(), consumer)
						: new WholeBody(new byte[0], consumer));
			}
			var response = this.jdk.client().send(translate(request), BodyHandlers.ofByteArray());
			return answer(request, response,
					new WholeBody(Objects.requireNonNullElse(response.body(), new byte[0]), consumer));
		}
		catch (IOException ex) {
			return CompletableFuture.failedFuture(ex);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return CompletableFuture.failedFuture(ex);
		}
	}

	private static java.net.http.HttpRequest translate(StandardHttpRequest request) throws IOException {
		var translated = java.net.http.HttpRequest.newBuilder(request.uri());
		String body = request.bodyString();
		translated.method(request.method(), (body != null) ? BodyPublishers.ofString(body) : BodyPublishers.noBody());
		if (request.getContentType() != null) {
			translated.setHeader("Content-Type", request.getContentType());
		}
		for (String name : request.headers().keySet()) {
			try {
				// A token from a file may end in a line break.
				request.headers(name).forEach((value) -> translated.header(name, value.strip()));
			}
			catch (IllegalArgumentException ex) {
				// Not chained, since its message shows the value.
				throw new IOException("HTTP does not allow the value that is set for the header " + name);
			}
		}
		return translated.build();
	}

	private static CompletableFuture<HttpResponse<AsyncBody>> answer(HttpRequest request,
			java.net.http.HttpResponse<?> response, AsyncBody body) {
		return CompletableFuture
			.completedFuture(new Answer(request, response.statusCode(), response.headers().map(), body));
	}

	@Override
	public CompletableFuture<WebSocketResponse> buildWebSocketDirect(StandardWebSocketBuilder builder,
			WebSocket.Listener listener) {
		throw new UnsupportedOperationException("Watches are plain HTTP streams");
	}

	@Override
	protected void doClose() {
		this.jdk.close();
	}

	private record Answer(HttpRequest request, int code, Map<String, List<String>> headers,
			AsyncBody body) implements HttpResponse<AsyncBody> {

		@Override
		public List<String> headers(String name) {
			return this.headers.getOrDefault(name, List.of());
		}

		@Override
		public Optional<HttpResponse<?>> previousResponse() {
			return Optional.empty();
		}

	}

}
