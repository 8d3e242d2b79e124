package io.leaderelection.election.kubernetes;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;

/**
 * One Lease over plain HTTP on loopback, for the faults that a real server will not
 * produce on demand. It refuses watches, so clients poll.
 */
public final class StubApiServer implements AutoCloseable {

	private final ObjectMapper json = new ObjectMapper();

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final HttpServer server;

	private final List<String> requests = new CopyOnWriteArrayList<>();

	private volatile Fault fault = (exchange) -> false;

	private ObjectNode lease;

	private long version = 10;

	public StubApiServer() {
		this(0, null);
	}

	/** On the given port, or any for 0, and with TLS unless that is null. */
	public StubApiServer(int port, HttpsConfigurator tls) {
		InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
		try {
			this.server = (tls != null) ? HttpsServer.create(address, 0) : HttpServer.create(address, 0);
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		if (this.server instanceof HttpsServer secure) {
			secure.setHttpsConfigurator(tls);
		}
		this.server.setExecutor(this.threads);
		this.server.createContext("/", this::handle);
		this.server.start();
	}

	public String url() {
		return ((this.server instanceof HttpsServer) ? "https" : "http") + "://127.0.0.1:" + port();
	}

	public int port() {
		return this.server.getAddress().getPort();
	}

	public Config config() {
		return new ConfigBuilder(Config.empty()).withMasterUrl(url()).withNamespace("stub").build();
	}

	public void inject(Fault fault) {
		this.fault = fault;
	}

	public void answerAll(int code) {
		inject((exchange) -> respond(exchange, code,
				"{\"message\":\"User \\\"app\\\" cannot list resource \\\"leases\\\"\"}"));
	}

	public void heal() {
		inject((exchange) -> false);
	}

	public List<String> requests() {
		return this.requests;
	}

	public synchronized String holder() {
		return (this.lease != null) ? this.lease.at("/spec/holderIdentity").asText() : null;
	}

	public synchronized String annotation(String key) {
		return (this.lease != null) ? this.lease.at("/metadata/annotations").path(key).asText() : "";
	}

	public synchronized long version() {
		return this.version;
	}

	public synchronized void setHolder(String holder, int seconds) {
		ObjectNode record = this.json.createObjectNode();
		record.putObject("spec").put("holderIdentity", holder).put("leaseDurationSeconds", seconds);
		store(record);
	}

	private void store(ObjectNode record) {
		record.withObjectProperty("metadata").put("uid", "u").put("resourceVersion", Long.toString(++this.version));
		this.lease = record;
	}

	private void handle(HttpExchange exchange) throws IOException {
		this.requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
		try (exchange) {
			if (!this.fault.intercept(exchange)) {
				serve(exchange);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	private synchronized void serve(HttpExchange exchange) throws IOException {
		String uri = exchange.getRequestURI().toString();
		JsonNode body = this.json.readTree(exchange.getRequestBody());
		if (!uri.contains("/leases") || uri.contains("watch=true")) {
			respond(exchange, uri.contains("/leases") ? 500 : 403, "{}");
		}
		else if (exchange.getRequestMethod().equals("GET")) {
			respond(exchange, 200, "{\"metadata\":{\"resourceVersion\":\"%d\"},\"items\":[%s]}".formatted(this.version,
					(this.lease != null) ? this.lease : ""));
		}
		else if (this.lease != null && body.at("/metadata/resourceVersion").asLong() != this.version) {
			respond(exchange, 409, "{}");
		}
		else {
			if (!uri.contains("dryRun")) {
				store((ObjectNode) body);
			}
			respond(exchange, 200, body.toString());
		}
	}

	public static boolean respond(HttpExchange exchange, int code, String body) throws IOException {
		byte[] bytes = body.getBytes(StandardCharsets.UTF_8);
		exchange.getResponseHeaders().set("Content-Type", "application/json");
		exchange.sendResponseHeaders(code, bytes.length);
		exchange.getResponseBody().write(bytes);
		return true;
	}

	/** Blocks until the server is closed. */
	public static boolean hang() throws InterruptedException {
		new CountDownLatch(1).await();
		return true;
	}

	@Override
	public void close() {
		this.server.stop(0);
		this.threads.shutdownNow();
	}

	public interface Fault {

		/** Returns whether it has dealt with the request. */
		boolean intercept(HttpExchange exchange) throws IOException, InterruptedException;

	}

}
