package io.leaderelection.election.kubernetes.http;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.kubernetes.http.Clients.LEASES;
import static io.leaderelection.election.kubernetes.http.Clients.PATIENT;
import static io.leaderelection.election.kubernetes.http.Clients.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

@Timeout(60)
class ConnectionReuseTests {

	private final Set<Thread> before = Thread.getAllStackTraces().keySet();

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@AutoClose
	private final ApiClient api = new ApiClient(new Connector(this.server.config()));

	@AutoClose("shutdownNow")
	private final ExecutorService callers = Executors.newCachedThreadPool();

	private final List<Integer> ports = new CopyOnWriteArrayList<>();

	private final Set<Integer> dead = ConcurrentHashMap.newKeySet();

	private final CountDownLatch slowSpell = new CountDownLatch(1);

	ConnectionReuseTests() {
		this.server.inject((exchange) -> {
			int port = exchange.getRemoteAddress().getPort();
			boolean hangs = this.dead.contains(port) || exchange.getRequestURI().getQuery().endsWith("hang");
			this.ports.add(port);
			if (exchange.getRequestURI().getQuery().endsWith("slow")) {
				this.slowSpell.await();
			}
			return hangs && StubApiServer.hang();
		});
	}

	@Test
	void requestsInTurnShareOneConnection() throws Exception {
		this.api.connect();
		for (int i = 0; i < 20; i++) {
			this.api.get(LEASES, PATIENT);
		}
		assertThat(this.ports).hasSize(20).containsOnly(this.ports.get(0));
		assertThat(Clients.selectorsSince(this.before)).hasSize(1);
	}

	@Test
	void aSecondAttemptDoesNotGiveUpOnTheFirst() throws Exception {
		Future<JsonNode> first = send("&slow");
		assertThatThrownBy(() -> this.api.get(LEASES + "&hang", Duration.ofMillis(100)))
			.hasMessageContaining("in time");
		this.slowSpell.countDown();
		assertThat(first.get().has("items")).isTrue();
	}

	@Test
	void afterASlowSpellASecondAttemptAvoidsTheConnectionsThatDiedTogether() throws Exception {
		List<Future<JsonNode>> slow = List.of(send("&slow"), send("&slow"), send("&slow"));
		this.slowSpell.countDown();
		for (Future<JsonNode> request : slow) {
			request.get();
		}
		this.dead.addAll(this.ports);
		Future<JsonNode> overdue = send("");
		assertThat(this.api.get(LEASES, PATIENT).has("items")).isTrue();
		assertThat(overdue).isNotDone();
	}

	@Test
	void aConnectionThatCameBackDuringAnOverdueRequestIsNotTrusted() throws Exception {
		send("&hang");
		this.api.get(LEASES, PATIENT);
		this.dead.addAll(this.ports);
		// The time for which the first request is overdue.
		Thread.sleep(300);
		assertThat(this.api.get(LEASES, PATIENT).has("items")).isTrue();
	}

	@Test
	void aClientWhoseSelectorThreadDiedIsReplaced() throws Exception {
		this.api.get(LEASES, PATIENT);
		Thread selector = Clients.selectorsSince(this.before).get(0);
		selector.interrupt();
		selector.join();
		assertThatThrownBy(() -> this.api.get(LEASES, Duration.ofMillis(300))).hasMessageContaining(" (direct)");
		await().ignoreExceptions().until(() -> this.api.get(LEASES, Duration.ofSeconds(2)).has("items"));
	}

	@Test
	void aPostKeepsNoThread() throws Exception {
		assertThatThrownBy(() -> this.api.call("POST", "api/events?a", JsonNodeFactory.instance.objectNode(), PATIENT))
			.hasMessageContaining("HTTP 403");
		await().until(() -> Clients.selectorsSince(this.before).isEmpty());
	}

	@Test
	void closingEndsRequestsAndThreads() throws Exception {
		Future<JsonNode> hung = send("&hang");
		this.api.get(LEASES, PATIENT);
		this.api.close();
		assertThatThrownBy(hung::get).hasCauseInstanceOf(ApiException.class).hasMessageNotContaining("in time");
		assertThatThrownBy(() -> this.api.get(LEASES, PATIENT)).hasMessageContaining("closed");
		await().until(() -> Clients.threadsSince(this.before).isEmpty());
	}

	@ParameterizedTest
	@ValueSource(strings = { "handshake", "tunnel", "headers", "body" })
	void abandonedRequestsAndWatchesLeaveNoSocketOrSelector(String hangsIn) throws Exception {
		try (RawServer silent = new RawServer((socket) -> {
			if (hangsIn.equals("body")) {
				RawServer.readHead(socket);
				RawServer.write(socket, "HTTP/1.1 500 Oops\r\nContent-Length: 100\r\n\r\n{");
			}
		});
				ApiClient client = new ApiClient(new Connector(
						Clients.to((hangsIn.matches("handshake|tunnel") ? "https://" : "http://") + silent.address())
							.withHttpsProxy(hangsIn.equals("tunnel") ? silent.address() : null)
							.build()))) {
			Duration brief = Duration.ofMillis(100);
			while (silent.accepted() < 4) {
				assertThatThrownBy(() -> client.get(LEASES, brief)).hasMessageContaining("in time");
				assertThatThrownBy(() -> client.watch(LEASES, "1", brief, new Clients.Heard()))
					.hasMessageContaining("in time");
			}
			await().until(() -> silent.open() == 0 && Clients.selectorsSince(this.before).isEmpty());
		}
	}

	private Future<JsonNode> send(String query) {
		int seen = this.ports.size();
		Future<JsonNode> answer = this.callers.submit(() -> this.api.get(LEASES + query, PATIENT.multipliedBy(2)));
		await().until(() -> this.ports.size() > seen);
		return answer;
	}

}
