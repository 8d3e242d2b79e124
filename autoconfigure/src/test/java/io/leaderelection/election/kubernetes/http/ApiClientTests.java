package io.leaderelection.election.kubernetes.http;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import io.leaderelection.election.kubernetes.KubernetesLeaseStore;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.Reply;
import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

class ApiClientTests {

	private static final Duration PATIENT = Duration.ofSeconds(20);

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@AutoClose
	private final ApiClient api = new ApiClient(new Connector(this.server.config()));

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	@Timeout(30)
	void aRequestThatHangsFailsAndTheNextUsesAnotherConnection(boolean afterHeaders) throws Exception {
		List<Integer> ports = new CopyOnWriteArrayList<>();
		this.server.inject((exchange) -> {
			ports.add(exchange.getRemoteAddress().getPort());
			if (ports.size() == 2 && afterHeaders) {
				exchange.sendResponseHeaders(200, 100);
				exchange.getResponseBody().write('{');
				exchange.getResponseBody().flush();
			}
			return ports.size() == 2 && StubApiServer.hang();
		});
		this.api.get("apis/leases", PATIENT);
		assertThatThrownBy(() -> this.api.get("apis/leases", Duration.ofMillis(500))).isInstanceOf(ApiException.class);
		assertThat(this.api.get("apis/leases", PATIENT).has("items")).isTrue();
		assertThat(ports).hasSize(3);
		assertThat(ports.get(2)).isNotEqualTo(ports.get(1));
	}

	@Test
	void throttlingIsReportedAfterOneAttempt() {
		this.server.inject((exchange) -> {
			exchange.getResponseHeaders().set("Retry-After", "7");
			return StubApiServer.respond(exchange, 429, "{\"message\":\"slow\\ndown\"}");
		});
		ApiException thrown = (ApiException) catchThrowable(() -> this.api.get("apis/leases", PATIENT));
		assertThat(thrown.toFailure()).isEqualTo(new Failure(Failure.Kind.FAILED,
				"HTTP 429: slow?down, at " + this.server.url() + " (direct)", 7 * Timings.SECOND));
		assertThat(this.server.requests()).hasSize(1);
	}

	@Test
	void aRefusedWatchIsARefusal() {
		this.server.answerAll(403);
		List<Reply> reports = new ArrayList<>();
		new KubernetesLeaseStore(this.api, new ObjectName("ns", "app"),
				new Timings(60 * Timings.SECOND, 40 * Timings.SECOND, 1, 1))
			.watch(1, reports::add);
		assertThat(reports).singleElement().isInstanceOfSatisfying(Failure.class, (failure) -> {
			assertThat(failure.kind()).isEqualTo(Failure.Kind.REFUSED);
			assertThat(failure.message()).startsWith("HTTP 403 for the verb \"watch\": User");
		});
	}

}
