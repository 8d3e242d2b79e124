package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.leaderelection.election.kubernetes.StubApiServer;

import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.PayloadApplicationEvent;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.GenericApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A whole Boot application on loopback, electing on a stub API server.
 */
final class WebApplication implements AutoCloseable {

	final ConfigurableApplicationContext context;

	final List<Object> events = new CopyOnWriteArrayList<>();

	private final HttpClient http = HttpClient.newHttpClient();

	WebApplication(StubApiServer server, String... properties) {
		this.context = new SpringApplicationBuilder(Empty.class).bannerMode(Banner.Mode.OFF)
			.initializers((GenericApplicationContext context) -> context.registerBean(KubernetesClient.class,
					() -> Contexts.client(server)))
			.listeners((event) -> this.events
				.add((event instanceof PayloadApplicationEvent<?> wrapper) ? wrapper.getPayload() : event))
			.properties("server.port=0", "server.address=127.0.0.1", "server.shutdown=immediate",
					"spring.application.name=app", "leader-election.enabled=true", "leader-election.retry-period=100ms",
					"leader-election.on-lost=fail-liveness", "management.endpoint.health.show-details=always",
					"management.endpoint.health.probes.enabled=true", "management.endpoints.web.exposure.include=*",
					"leader-election.migrate-from-config-map=false")
			.properties(properties)
			.run();
	}

	HttpResponse<String> send(String method, String path) throws IOException, InterruptedException {
		return send(path, HttpRequest.newBuilder().method(method, HttpRequest.BodyPublishers.noBody()));
	}

	HttpResponse<String> post(String path, String json) throws IOException, InterruptedException {
		return send(path,
				HttpRequest.newBuilder()
					.header("Content-Type", "application/json")
					.POST(HttpRequest.BodyPublishers.ofString(json)));
	}

	private HttpResponse<String> send(String path, HttpRequest.Builder request)
			throws IOException, InterruptedException {
		String port = this.context.getEnvironment()
			.getProperty(path.startsWith("/actuator") ? "local.management.port" : "local.server.port");
		return this.http.send(request.uri(URI.create("http://127.0.0.1:" + port + path)).build(),
				HttpResponse.BodyHandlers.ofString());
	}

	JsonNode get(String path) throws IOException, InterruptedException {
		return new ObjectMapper().readTree(send("GET", path).body());
	}

	/** The status of liveness, readiness and the root endpoint. */
	String health() throws IOException, InterruptedException {
		return status("/actuator/health/liveness") + " " + status("/actuator/health/readiness") + " "
				+ status("/actuator/health");
	}

	String status(String path) throws IOException, InterruptedException {
		return get(path).path("status").asText();
	}

	void awaitHealth(String expected) {
		Contexts.await().untilAsserted(() -> assertThat(health()).isEqualTo(expected));
	}

	@Override
	public void close() {
		this.context.close();
	}

	@Configuration(proxyBeanMethods = false)
	@EnableAutoConfiguration
	static class Empty {

	}

}
