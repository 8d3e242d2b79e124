package io.leaderelection.election.kubernetes.pod;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.Connector;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.shards.KubernetesShardStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class ContainerExitWatchTests {

	private static final Duration PATIENT = Duration.ofSeconds(30);

	private final StubApiServer server = new StubApiServer();

	private final ApiClient api = new ApiClient(new Connector(this.server.config()));

	private final KubernetesShardStore store = new KubernetesShardStore(this.api, new ObjectName("ns", "app"),
			Timings.of(Duration.ofSeconds(60), Duration.ofSeconds(40), Duration.ofSeconds(10), Duration.ofSeconds(10)),
			false);

	private final ContainerExitWatch watch = new ContainerExitWatch(this.api, "self", this.store::memberContainers,
			new PodWatchLog(true));

	private final Set<String> watched = ConcurrentHashMap.newKeySet();

	private final Set<String> exited = ConcurrentHashMap.newKeySet();

	private volatile List<String> members = List.of("a", "b");

	@AfterEach
	void stop() {
		this.watch.stopped();
		this.api.close();
		this.server.close();
	}

	@Test
	void theLeaderWatchesTheMembersPodsAndNoOthers() {
		this.server.inject(this::serve);
		this.watch.started(null, new ElectionObserver.Inbox() {

			@Override
			public void tell(Input.Finding finding) {
				((Input.ContainersExited) finding).exits()
					.forEach((exit) -> ContainerExitWatchTests.this.exited.add(exit.containerId()));
			}

			@Override
			public void fail(Throwable cause) {
				ContainerExitWatchTests.this.exited.add(cause.toString());
			}

		});
		awaitWatched(new State.Leading(null, null), "a", "b");
		assertThat(this.exited).containsExactlyInAnyOrder("in-a", "in-b");

		this.members = List.of("c");
		awaitWatched(new State.Leading(null, null), "c");
		awaitWatched(new State.Following(0));
		assertThat(this.server.requests()).filteredOn((request) -> request.contains("/pods"))
			.allMatch((request) -> request.contains("?fieldSelector=metadata.name%3D"));
	}

	private void awaitWatched(State state, String... pods) {
		this.store.list();
		this.watch.changed(new ElectionStatus(state, ElectionStatus.Access.PERMITTED, null, null, null, false, true,
				false, OptionalLong.empty(), null, 0, 1));
		await().atMost(PATIENT).untilAsserted(() -> assertThat(this.watched).containsExactlyInAnyOrder(pods));
	}

	private boolean serve(HttpExchange exchange) throws IOException, InterruptedException {
		String query = exchange.getRequestURI().getQuery();
		String pod = query.replaceFirst("fieldSelector=metadata.name=(\\w+).*", "$1");
		if (query.contains("watch=true")) {
			exchange.sendResponseHeaders(200, 0);
			this.watched.add(pod);
			try {
				// Only a write shows that the client has gone.
				while (true) {
					exchange.getResponseBody().write('\n');
					exchange.getResponseBody().flush();
					Thread.sleep(20);
				}
			}
			finally {
				this.watched.remove(pod);
			}
		}
		String items = exchange.getRequestURI().getPath().endsWith("/pods") ? exitedPod(pod)
				: IntStream.range(0, this.members.size()).mapToObj(this::memberLease).collect(Collectors.joining(","));
		return StubApiServer.respond(exchange, 200,
				"{\"metadata\": {\"resourceVersion\": \"1\"}, \"items\": [" + items + "]}");
	}

	private String memberLease(int seat) {
		ObjectMapper json = new ObjectMapper();
		String pod = this.members.get(seat);
		String signature = json.valueToTree(Map.of("identity", pod, "container", Map.of("namespace", "ns", "pod", pod)))
			.toString();
		return json
			.valueToTree(Map.of("spec", Map.of("holderIdentity", pod), "metadata",
					Map.of("name", "app-member-" + seat, "annotations", Map.of("leaderelection.io/holder", signature))))
			.toString();
	}

	private static String exitedPod(String name) {
		return """
				{"metadata": {"name": "%1$s"}, "status": {"containerStatuses": [{"state": {"terminated": {
				"containerID": "in-%1$s", "startedAt": "2026-01-01T00:00:00Z", "finishedAt": "2026-01-02T00:00:00Z"}}}]}}"""
			.formatted(name);
	}

}
