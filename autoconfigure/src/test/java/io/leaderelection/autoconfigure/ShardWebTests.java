package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.Shards;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.shards.rules.ShardSetFormat;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

import static org.assertj.core.api.Assertions.assertThat;

class ShardWebTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@ParameterizedTest
	@ValueSource(strings = { "servlet", "reactive" })
	void handlersAndTheEndpointGoByTheKey(String stack) throws Exception {
		try (WebApplication app = new WebApplication(this.server, "spring.main.web-application-type=" + stack,
				"spring.main.sources=" + Tenants.class.getName(), "leader-election.enabled=false",
				"leader-election.shards=4")) {
			String mine = Sharded.keyApartFrom("billing");
			TestLeadership election = app.context.getBean(TestLeadership.class);
			election.revoke();
			assertThat(app.send("POST", "/billing").body()).isEqualTo("ran");
			election.revoke("billing");
			assertRefused(app.send("POST", "/billing"));
			for (String handler : List.of("/plain/", "/mono/", "/future/")) {
				assertThat(app.send("POST", handler + mine).body()).isEqualTo("ran");
				assertRefused(app.send("POST", handler + "billing"));
			}
			assertThat(app.send("POST", "/failing/" + mine).body()).isEqualTo("caught");

			assertEndpoint(app);
		}
	}

	private static void assertRefused(HttpResponse<String> response) {
		assertThat(response.statusCode()).as("%s", response).isEqualTo(503);
		assertThat(response.headers().firstValue("Retry-After")).contains("1");
	}

	private static void assertEndpoint(WebApplication app) throws Exception {
		Shards shards = app.context.getBean(Shards.class);
		String identity = app.context.getBean(Leadership.class).identity();
		JsonNode spread = app.get("/actuator/leaderelection").path("shards");
		assertThat(spread.toString()).isEqualTo(
				"""
						{"count":4,"rank":"able","owners":{"%s":{"count":3,"shards":"%s"}},"unowned":{"count":1,"shards":"%d"}}"""
					.formatted(identity, ShardSetFormat.format(shards.owned()), shards.shardOf("billing")));
		assertThat(app.get("/actuator/leaderelection/owner?key=billing").has("owner")).isFalse();

		app.context.getBean(TestLeadership.class).grant("billing");
		String odd = "a/b,c;d é.json";
		JsonNode owner = app
			.get("/actuator/leaderelection/owner?key=" + URLEncoder.encode(odd, StandardCharsets.UTF_8));
		assertThat(owner.path("key").asText()).isEqualTo(odd);
		assertThat(owner.path("shard").asInt(-1)).isEqualTo(shards.shardOf(odd));
		assertThat(owner.path("owner").asText()).isEqualTo(identity);
		// Under WebFlux, Tomcat now and then closes the connection in place of any 400.
		Contexts.await()
			.ignoreException(IOException.class)
			.until(() -> app.send("GET", "/actuator/leaderelection/owner").statusCode() == 400);
		assertThat(app.send("GET", "/actuator/leaderelection/other?key=a").statusCode()).isEqualTo(404);
	}

	@RestController
	@LeaderOnly(key = "#tenant")
	static class Tenants {

		@LeaderOnly("billing")
		@PostMapping("/billing")
		String fixed() {
			return "ran";
		}

		@PostMapping("/plain/{tenant}")
		String plain(@PathVariable String tenant) {
			return "ran";
		}

		@PostMapping("/mono/{tenant}")
		Mono<String> mono(@PathVariable String tenant) {
			return Mono.just("ran");
		}

		@PostMapping("/future/{tenant}")
		CompletableFuture<String> future(@PathVariable String tenant) {
			return CompletableFuture.completedFuture("ran");
		}

		@PostMapping("/failing/{tenant}")
		String failing(@PathVariable String tenant) {
			throw new IllegalStateException();
		}

		@ExceptionHandler(IllegalStateException.class)
		String expected() {
			return "caught";
		}

		@ExceptionHandler(RuntimeException.class)
		@ResponseStatus(HttpStatus.INTERNAL_SERVER_ERROR)
		String catchAll() {
			return "hidden";
		}

	}

}
