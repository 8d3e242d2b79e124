package io.leaderelection.election.kubernetes.pod;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

import com.sun.net.httpserver.HttpExchange;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.kubernetes.ObjectName;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.kubernetes.http.ApiClient;
import io.leaderelection.election.kubernetes.http.Connector;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.ElectionSettings.Option;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.Input;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Timings;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class OwnPodWatchTests {

	private static final ObjectName POD = new ObjectName("ns", "pod");

	private static final OwnContainer CONTAINER = new OwnContainer(POD, "own", "app", Instant.EPOCH);

	private final StubApiServer server = new StubApiServer();

	private final ApiClient api = new ApiClient(new Connector(this.server.config()));

	private final BlockingQueue<OutputStream> watches = new LinkedBlockingQueue<>();

	private final BlockingQueue<String> findings = new LinkedBlockingQueue<>();

	private volatile String listed = pod("own", "first", false);

	private OwnPodWatch watch;

	@BeforeEach
	void servePods() {
		this.server.inject(this::serve);
	}

	private boolean serve(HttpExchange exchange) throws IOException, InterruptedException {
		if (!exchange.getRequestURI().toString().contains("watch=true")) {
			return StubApiServer.respond(exchange, 200,
					"{\"metadata\": {\"resourceVersion\": \"1\"}, \"items\": [" + this.listed + "]}");
		}
		exchange.sendResponseHeaders(200, 0);
		exchange.getResponseBody().flush();
		this.watches.add(exchange.getResponseBody());
		return StubApiServer.hang();
	}

	@AfterEach
	void stop() {
		if (this.watch != null) {
			this.watch.stopped();
		}
		this.api.close();
		this.server.close();
	}

	@Test
	void followsTheContainerAndTellsOfTheDeletionOnce() throws Exception {
		OutputStream events = start(CONTAINER, Option.NAMES_CONTAINER);
		send(events, "MODIFIED", pod("own", "first", false));
		send(events, "MODIFIED", pod("own", "second", false));
		send(events, "MODIFIED", pod("own", "second", true));
		send(events, "MODIFIED", pod("own", "third", true));
		assertThat(next(4)).containsExactly("first", "second", "terminating", "third");
	}

	@Test
	void aReplicaThatStartsInADeletedPodKnowsBeforeItMayStand() throws Exception {
		this.listed = pod("own", "first", true);
		start(CONTAINER, Option.NAMES_CONTAINER);
		assertThat(next(2)).containsExactly("terminating", "first");
	}

	@Test
	void withoutFastFailoverNoContainerIsNamed() throws Exception {
		send(start(CONTAINER), "DELETED", pod("own", "first", false));
		assertThat(next(1)).containsExactly("terminating");
	}

	@Test
	void anotherPodOfTheSameNameIsNotTakenForThisOne() throws Exception {
		this.listed = pod("another", "foreign", true);
		OutputStream events = start(CONTAINER, Option.NAMES_CONTAINER);
		send(events, "DELETED", this.listed);
		send(events, "ADDED", pod("own", "first", false));
		assertThat(next(2)).containsExactly("no container", "first");
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aReplacementIsFoundWhenTheLeasesWatchIsReopened(boolean knowsItsContainer) throws Exception {
		start(knowsItsContainer ? CONTAINER : null);
		this.listed = pod("replacement", "foreign", false);
		this.watch.changed(withLeaseWatch(1));
		this.watch.changed(withLeaseWatch(2));
		assertThat(next(1)).containsExactly("terminating");
	}

	@Test
	void onlyAnOldWatchIsReplacedWhileTheLeasesWatchWorks() throws Exception {
		ScheduledExecutorService executor = Threads.serial("test");
		PodWatch pods = new PodWatch(this.api, POD.podSelection(), executor, (all) -> this.findings.add("listed"),
				(refusal) -> this.findings.add("refused"));
		executor.submit(() -> pods.keepFresh(1, System.nanoTime() + TimeUnit.MINUTES.toNanos(4))).get();
		assertThat(this.findings).containsExactly("listed");
		executor.submit(() -> pods.keepFresh(1, System.nanoTime() + TimeUnit.MINUTES.toNanos(6))).get();
		assertThat(this.findings).containsExactly("listed", "listed");
		executor.submit(pods::close).get();
	}

	@Test
	void aRefusalEndsTheWaitForTheContainer() throws Exception {
		this.server.answerAll(403);
		begin(CONTAINER, Option.NAMES_CONTAINER);
		assertThat(next(1)).containsExactly("no container");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aWatchThatNeverWorksIsLoggedAndShownUntilItDoes(CapturedOutput output) {
		this.server.inject((exchange) -> exchange.getRequestURI().toString().contains("watch=true")
				? StubApiServer.respond(exchange, 502, "{}") : serve(exchange));
		begin(CONTAINER);
		await().atMost(Duration.ofSeconds(30))
			.untilAsserted(() -> assertThat(output).contains("Fast failover cannot watch pods", "502"));
		assertThat(this.watch.podWatchError()).get().asString().contains("502");
		servePods();
		await().atMost(Duration.ofSeconds(30)).until(() -> this.watch.podWatchError().isEmpty());
	}

	private OutputStream start(OwnContainer container, Option... options) throws InterruptedException {
		begin(container, options);
		OutputStream events = this.watches.poll(30, TimeUnit.SECONDS);
		assertThat(events).as("the watch").isNotNull();
		return events;
	}

	private void begin(OwnContainer container, Option... options) {
		Timings timings = Timings.of(Duration.ofSeconds(15), Duration.ofSeconds(10), Duration.ofSeconds(2),
				Duration.ofSeconds(10));
		this.watch = new OwnPodWatch(this.api, POD, container, null, new PodWatchLog(true));
		this.watch.started(new ElectionSettings("self", "ns/lease", "", timings, AfterLoss.EXIT, Set.of(options), null),
				new ElectionObserver.Inbox() {

					@Override
					public void tell(Input.Finding finding) {
						OwnPodWatchTests.this.findings.add(describe(finding));
					}

					@Override
					public void fail(Throwable cause) {
						OwnPodWatchTests.this.findings.add(cause.toString());
					}

				});
	}

	private static String describe(Input.Finding finding) {
		if (finding instanceof Input.RunsIn runsIn) {
			return (runsIn.container() != null) ? runsIn.container().containerId() : "no container";
		}
		return (finding instanceof Input.Terminating) ? "terminating" : finding.toString();
	}

	private List<String> next(int count) throws InterruptedException {
		List<String> told = new ArrayList<>();
		while (told.size() < count) {
			told.add(this.findings.poll(20, TimeUnit.SECONDS));
		}
		return told;
	}

	private static void send(OutputStream events, String type, String pod) throws IOException {
		events.write("{\"type\": \"%s\", \"object\": %s}\n".formatted(type, pod).getBytes(StandardCharsets.UTF_8));
		events.flush();
	}

	private static String pod(String uid, String containerId, boolean terminating) {
		return """
				{"metadata": {"name": "pod", "uid": "%s", "deletionTimestamp": %s}, "status": \
				{"containerStatuses": [{"name": "app", "containerID": "%s", "state": {"running": {}}}]}}"""
			.formatted(uid, terminating ? "\"2026-01-01T00:00:00Z\"" : "null", containerId);
	}

	private static ElectionStatus withLeaseWatch(long id) {
		return new ElectionStatus(new State.Following(0), ElectionStatus.Access.PERMITTED, null, null, null, false,
				true, false, OptionalLong.empty(), null, 0, id);
	}

}
