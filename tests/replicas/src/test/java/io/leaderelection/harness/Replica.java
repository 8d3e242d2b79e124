package io.leaderelection.harness;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * One candidate's process.
 */
public final class Replica extends Child {

	private static final HttpClient HTTP = HttpClient.newHttpClient();

	private static final Pattern PORT = Pattern.compile("started on port (\\d+)");

	private final String name;

	private final FaultProxy proxy;

	public Replica(String name, ProcessBuilder process, FaultProxy proxy, Consumer<String> listener) {
		super(process, listener);
		this.name = name;
		this.proxy = proxy;
	}

	public String name() {
		return this.name;
	}

	public FaultProxy proxy() {
		return this.proxy;
	}

	public HttpResponse<String> send(String method, String path) {
		return send(path, (request) -> request.method(method, HttpRequest.BodyPublishers.noBody()));
	}

	public HttpResponse<String> post(String path, String json) {
		return send(path, (request) -> request.header("Content-Type", "application/json")
			.POST(HttpRequest.BodyPublishers.ofString(json)));
	}

	public URI uri(String path) {
		awaitOutput("started on port");
		return URI
			.create("http://127.0.0.1:" + PORT.matcher(output()).results().findFirst().orElseThrow().group(1) + path);
	}

	private HttpResponse<String> send(String path, UnaryOperator<HttpRequest.Builder> method) {
		URI uri = uri(path);
		return Waits
			.get(() -> HTTP.send(method.apply(HttpRequest.newBuilder(uri)).timeout(Duration.ofSeconds(30)).build(),
					HttpResponse.BodyHandlers.ofString()));
	}

	public JsonNode get(String path) {
		return Waits.get(() -> new ObjectMapper().readTree(send("GET", path).body()));
	}

	/** The HTTP status of liveness and of readiness. */
	public String probes() {
		return send("GET", "/actuator/health/liveness").statusCode() + " "
				+ send("GET", "/actuator/health/readiness").statusCode();
	}

	public void awaitProbes(String expected) {
		Waits.await(this.name + "'s probes").untilAsserted(() -> assertThat(probes()).isEqualTo(expected));
	}

	/** Waits until the starter has logged that it leads or follows. */
	public void awaitRole() {
		Waits.await(this.name + "'s role")
			.until(() -> !isAlive() || output().contains("Following ") || output().contains(" granted to "));
		assertThat(isAlive()).as(this::output).isTrue();
	}

	@Override
	public void close() {
		super.close();
		if (this.proxy != null) {
			this.proxy.close();
		}
	}

}
