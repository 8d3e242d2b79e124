package io.leaderelection.forwarding;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.LeaderScheduled;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.boot.WebApplicationType;
import org.springframework.http.HttpHeaders;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * The jobs' endpoint on real servers, whose error pages hide a reason by default.
 */
class JobsEndpointTests {

	private final HttpClient client = HttpClient.newHttpClient();

	@ParameterizedTest
	@EnumSource(names = { "SERVLET", "REACTIVE" })
	void showsOneJobRerunsItAndSaysWhyItRefusesAnOrder(WebApplicationType type) throws Exception {
		try (Server server = new Server(type, Billing.class, "management.endpoints.web.exposure.include=leaderjobs",
				"management.endpoint.leaderjobs.access=unrestricted")) {
			assertThat(send(server, "billing.run", null)).startsWith("200 ").contains("\"state\":\"WAITING\"");
			assertThat(send(server, "biling", null)).startsWith("404 ").contains("The jobs are [billing.run]");
			assertThat(send(server, "biling", "{'action': 'run'}")).startsWith("400 ").contains("no job 'biling'");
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

	private String send(Server server, String job, String json) throws Exception {
		HttpRequest.Builder request = HttpRequest.newBuilder(server.address.resolve("/actuator/leaderjobs/" + job))
			.header("Authorization", "Basic " + HttpHeaders.encodeBasicAuth("ann", Server.PASSWORD, null));
		if (json != null) {
			request.header("Content-Type", "application/json").POST(BodyPublishers.ofString(json.replace('\'', '"')));
		}
		HttpResponse<String> response = this.client.send(request.build(), BodyHandlers.ofString());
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
