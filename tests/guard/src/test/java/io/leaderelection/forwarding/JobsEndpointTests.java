package io.leaderelection.forwarding;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.LeaderScheduled;
import io.leaderelection.Leadership;
import io.leaderelection.Term;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.boot.WebApplicationType;
import org.springframework.http.HttpHeaders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * The endpoints' writes on real servers, whose error pages hide a reason by default.
 */
class JobsEndpointTests {

	private static final String JSON = "application/json";

	private final HttpClient client = HttpClient.newHttpClient();

	@ParameterizedTest
	@EnumSource(names = { "SERVLET", "REACTIVE" })
	void showsOneJobRerunsItAndSaysWhyItRefusesAnOrder(WebApplicationType type) {
		try (Server server = new Server(type, Billing.class, "management.endpoints.web.exposure.include=leaderjobs",
				"management.endpoint.leaderjobs.access=unrestricted")) {
			assertThat(send(server, "billing.run", null)).startsWith("200 ").contains("\"state\":\"WAITING\"");
			assertThat(send(server, "biling", null)).startsWith("404 ").contains("The jobs are [billing.run]");
			assertThat(send(server, "biling", "{'action': 'run'}")).startsWith("400 ").contains("no job 'biling'");
			assertThat(send(server, "billing.run", "{'action': 'run', 'dew': '2020-01-30T00:00Z'}")).startsWith("400 ")
				.contains("no parameter 'dew'", "[action, due, job, key]");
			assertThat(send(server, "billing.run?kye=a", "{'action': 'pause'}")).startsWith("400 ")
				.contains("no parameter 'kye'");
			assertThat(send(server, "billing.run", null)).contains("\"paused\":false");
			assertThat(send(server, "billing.run", "{}")).startsWith("400 ").contains("The actions are");
			assertThat(send(server, "billing.run", "{'action': 'run', 'key': 'a'}")).startsWith("400 ")
				.contains("has no keys");
			assertThat(send(server, "billing.run", "{'action': 'run', 'due': '2020-01-31'}")).startsWith("400 ")
				.contains("needs a date, a time and an offset");
			assertThat(send(server, "billing.run", "{'action': 'run', 'due': '2999-01-31T00:00Z'}")).startsWith("400 ")
				.contains("has not come yet");
			assertThat(send(server, "billing.run", "{'action': 'run', 'due': '2020-01-31T03:30+01:00'}"))
				.startsWith("200 ");
			await().until(() -> server.bean(Billing.class).dues,
					List.of(Instant.parse("2020-01-31T02:30:00Z"))::equals);
		}
	}

	@ParameterizedTest
	@EnumSource(names = { "SERVLET", "REACTIVE" })
	void aMistakenPostToTheElectionSaysWhyAndDoesNotStepDown(WebApplicationType type) {
		try (Server server = new Server(type, Billing.class, "management.endpoints.web.exposure.include=leaderelection",
				"management.endpoint.leaderelection.access=unrestricted")) {
			Term term = await().until(server.bean(Leadership.class)::currentTerm, Optional::isPresent).orElseThrow();
			Map.of("{'canditate': false}", "no parameter 'canditate'", "{'action': 'run'}", "no parameter 'action'",
					"{'candidate': false, 'force': true}", "no parameter 'force'", "{'candidate': null}",
					"'candidate' has no value", "{'candidate': ' '}", "'candidate' has no value",
					"{'candidate': 'maybe'}", "maybe")
				.forEach((json, reason) -> assertThat(send(server, "leaderelection", JSON, json)).startsWith("400 ")
					.contains(reason));
			assertThat(send(server, "leaderelection?candidate=false", null, "")).startsWith("400 ").contains(JSON);
			for (String other : List.of("application/x-www-form-urlencoded", "text/plain")) {
				assertThat(send(server, "leaderelection", other, "{'candidate': false}")).matches("(?s)(400|415) .*");
			}
			assertThat(send(server, "leaderelection", null, "{'candidate': false}")).matches("(?s)(400|415) .*");
			assertThat(send(server, "leaderelection", JSON, "{candidate=false}")).startsWith("400 ");
			assertThat(term.shouldContinue()).isTrue();
			assertThat(send(server, "leaderelection", JSON, "{}")).isEqualTo("200 {\"steppedDown\":true}");
			assertThat(send(server, "leaderelection", null, "")).startsWith("200 {\"steppedDown\"");
		}
	}

	private String send(Server server, String job, String json) {
		return send(server, "leaderjobs/" + job, JSON, json);
	}

	private String send(Server server, String path, String contentType, String json) {
		HttpRequest.Builder request = HttpRequest.newBuilder(server.address.resolve("/actuator/" + path))
			.header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth("ann", Server.PASSWORD, null));
		if (contentType != null) {
			request.header("Content-Type", contentType);
		}
		if (json != null) {
			request.POST(BodyPublishers.ofString(json.replace('\'', '"')));
		}
		HttpResponse<String> response = this.client.sendAsync(request.build(), BodyHandlers.ofString()).join();
		return response.statusCode() + " " + response.body();
	}

	static class Billing {

		final List<Instant> dues = new CopyOnWriteArrayList<>();

		@LeaderScheduled(name = "billing.run", cron = "0 0 0 29 2 SAT")
		void run(Instant due) {
			this.dues.add(due);
		}

	}

}
