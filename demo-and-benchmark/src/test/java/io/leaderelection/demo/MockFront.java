package io.leaderelection.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.leaderelection.harness.Waits;

/**
 * Stands before fabric8's mock and adds two things that a real API server does: watches
 * over plain HTTP, and the creation of a Lease by a PUT.
 */
final class MockFront {

	private final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

	private final int mockPort;

	private MockFront(int mockPort) {
		this.mockPort = mockPort;
	}

	/** Returns the port to use in place of the mock's. */
	static int start(int mockPort) throws IOException {
		System.setProperty("sun.net.httpserver.nodelay", "true");
		MockFront front = new MockFront(mockPort);
		HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
		server.setExecutor(Executors.newCachedThreadPool());
		server.createContext("/", (exchange) -> Waits.run(() -> {
			if ("websocket".equalsIgnoreCase(exchange.getRequestHeaders().getFirst("Upgrade"))) {
				// On this answer, fabric8's informers turn to a watch over plain HTTP.
				exchange.sendResponseHeaders(200, -1);
				exchange.close();
			}
			else if (exchange.getRequestURI().toString().contains("watch=true")) {
				front.watch(exchange);
			}
			else {
				front.forward(exchange);
			}
		}));
		server.start();
		return server.getAddress().getPort();
	}

	private void forward(HttpExchange exchange) throws IOException, InterruptedException {
		try (exchange) {
			URI uri = target("http", exchange);
			byte[] body = exchange.getRequestBody().readAllBytes();
			HttpResponse<byte[]> answer = send(exchange, exchange.getRequestMethod(), uri, body);
			if (exchange.getRequestMethod().equals("PUT") && answer.statusCode() == 404
					&& uri.getPath().contains("/leases/") && !uri.toString().contains("dryRun")) {
				answer = send(exchange, "POST", URI.create(uri.toString().replaceFirst("/leases/.*", "/leases")), body);
			}
			exchange.sendResponseHeaders(answer.statusCode(), 0);
			exchange.getResponseBody().write(answer.body());
		}
	}

	private HttpResponse<byte[]> send(HttpExchange exchange, String method, URI uri, byte[] body)
			throws IOException, InterruptedException {
		return this.http.send(HttpRequest.newBuilder(uri)
			.header("Content-Type",
					Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Content-Type"),
							"application/json"))
			.method(method, HttpRequest.BodyPublishers.ofByteArray(body))
			.build(), HttpResponse.BodyHandlers.ofByteArray());
	}

	private void watch(HttpExchange exchange) throws IOException {
		exchange.sendResponseHeaders(200, 0);
		this.http.newWebSocketBuilder().buildAsync(target("ws", exchange), new WebSocket.Listener() {

			@Override
			public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
				Waits.run(() -> {
					exchange.getResponseBody().write((part + (last ? "\n" : "")).getBytes(StandardCharsets.UTF_8));
					exchange.getResponseBody().flush();
				});
				return WebSocket.Listener.super.onText(socket, part, last);
			}

		});
	}

	private URI target(String scheme, HttpExchange exchange) {
		return URI.create(scheme + "://127.0.0.1:" + this.mockPort + exchange.getRequestURI());
	}

}
