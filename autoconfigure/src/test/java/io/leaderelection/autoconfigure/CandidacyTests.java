package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.Candidacy;
import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.ShardRevokedEvent;
import io.leaderelection.Shards;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.rules.ElectionStatus.Access;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

class CandidacyTests {

	private static final String ENDPOINT = "/actuator/leaderelection";

	private static final String WRITABLE = "management.endpoint.leaderelection.access=unrestricted";

	private static final String LABEL = "leader-election.pod.candidate-label=role=active";

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	private final AtomicInteger runs = new AtomicInteger();

	@Test
	void theLastCandidateGivesEverythingUpAtOnceAndStaysReady() {
		List<Reason> reasons = new CopyOnWriteArrayList<>();
		Sharded.context()
			.withInitializer(Sharded.on(ShardRevokedEvent.class, (event) -> reasons.add(event.reason())))
			.run((context) -> {
				Candidacy candidacy = context.getBean(Candidacy.class);
				Leadership leadership = Contexts.leader(context);
				Shards shards = context.getBean(Shards.class);
				candidacy.withdraw();
				assertThat(leadership.isLeader()).isFalse();
				assertThat(shards.owned()).isEmpty();
				Contexts.await().until(() -> reasons.size() == 4 && leadership.currentLeader().isEmpty());
				assertThat(reasons).containsOnly(Reason.STEPPED_DOWN);
				assertThat(readiness(context)).isEqualTo("UP");

				candidacy.stand();
				Contexts.await().until(() -> leadership.isLeader() && shards.owned().size() == 4);
			});
	}

	@Test
	@Timeout(60)
	void aWithdrawalBeforeTheStartHoldsThroughARestartOfTheContext() {
		counting(Sharded.context()).withUserConfiguration(Shy.class).run((context) -> {
			awaitAccess(context);
			context.stop();
			context.start();
			awaitAccess(context);
			assertThat(this.runs).hasValue(0);
			context.getBean(Candidacy.class).stand();
			Contexts.await().until(() -> this.runs.get() == 1);
		});
	}

	@Test
	void theEndpointWithdrawsAndStands() throws Exception {
		try (WebApplication app = new WebApplication(this.server, WRITABLE)) {
			Leadership leadership = Contexts.leader(app.context);
			assertThat(app.post(ENDPOINT, "{\"candidate\": \"maybe\"}").statusCode()).isEqualTo(400);
			assertThat(leadership.isLeader()).isTrue();
			assertThat(app.post(ENDPOINT, "{\"candidate\": false}").body()).contains("\"candidate\":false");
			Contexts.await().until(() -> this.server.holder().isEmpty());
			assertThat(app.get(ENDPOINT).path("noCandidateBecause").asText()).isEqualTo("it was told to withdraw");
			assertThat(app.health()).isEqualTo("UP UP UP");
			assertThat(app.post(ENDPOINT, "{\"candidate\": true}").body()).isEqualTo("{\"candidate\":true}");
			Contexts.leader(app.context);
			assertThat(app.post(ENDPOINT, "").body()).isEqualTo("{\"steppedDown\":true}");
		}
	}

	@Test
	void aReplicaThatIsConfiguredNotToStandRefusesTo() throws Exception {
		try (WebApplication app = new WebApplication(this.server, WRITABLE, "leader-election.candidate=false")) {
			assertThat(app.post(ENDPOINT, "{\"candidate\": true}").statusCode()).isEqualTo(400);
			assertThat(app.get(ENDPOINT).path("candidate").asBoolean(true)).isFalse();
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			403 | {}            | list and watch on pods
			200 | {"items": []} | no such pod
			500 | {}            | not yet known
			""")
	void aReplicaThatCannotSeeItsLabelStaysOutAndStallsItsRollout(int code, String pods, String cause) {
		answerPods(code, pods);
		labelled(LABEL).run((context) -> {
			awaitAccess(context);
			context.getBean(Candidacy.class).stand();
			Contexts.await()
				.untilAsserted(() -> assertThat(context.getBean(Election.class).unreadyBecause().orElseThrow())
					.contains(cause));
			awaitMoreRequests();
			assertThat(readiness(context)).isEqualTo("OUT_OF_SERVICE");
			assertThat(this.server.holder()).isNull();
		});
	}

	@Test
	void aReplicaThatStartsInAnOutageServesAndStandsOnceItSeesItsLabel() {
		this.server.answerAll(503);
		labelled(LABEL).run((context) -> {
			Contexts.await().until(() -> readiness(context).equals("UP"));
			assertThat(context.getBean(Candidacy.class).isCandidate()).isFalse();
			answerPods(200, podWith("active"));
			Contexts.leader(context);
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "role=active", "role = active", "role==active" })
	void theLabelThatWasLastSeenHoldsWhileTheWatchIsBroken(String label) {
		answerPods(200, podWith("active"));
		labelled("leader-election.pod.candidate-label=" + label).run((context) -> {
			Leadership leadership = Contexts.leader(context);
			answerPods(500, "{}");
			int asked = this.server.requests().size();
			Contexts.await()
				.until(() -> this.server.requests().stream().skip(asked).anyMatch((each) -> each.contains("/pods")));
			awaitMoreRequests();
			assertThat(leadership.isLeader()).isTrue();
			assertThat(this.runs).hasValue(1);

			answerPods(200, podWith("preview"));
			Contexts.await().until(() -> this.server.holder().isEmpty());
			context.getBean(Candidacy.class).stand();
			assertThat(context.getBean(Election.class).candidacy().objection())
				.contains("its pod lacks the label role=active");
			assertThat(readiness(context)).isEqualTo("UP");
		});
	}

	@Test
	void withTheElectionOffTheLabelIsIgnoredOnALaptopAndRefusedInAPod() {
		Contexts.off().withPropertyValues(LABEL).run(Contexts::leader);
		Contexts.off()
			.withPropertyValues(LABEL, "KUBERNETES_SERVICE_HOST=127.0.0.1", "leader-election.enabled=false")
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining("whatever its labels"));
	}

	@Test
	void theLabelIsRefusedIfTheRoleCannotWatchPods() {
		labelled(LABEL).withPropertyValues("ELECTIONPOD_ROLELACKS=watch-pods")
			.run((context) -> assertThat(context).getFailure()
				.hasStackTraceContaining("the pod's Role does not let it watch pods"));
	}

	@Test
	void theLeadersOwnLabelIsRefused() {
		labelled(LABEL).withPropertyValues("leader-election.pod.label=role")
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining("no replica would ever stand"));
	}

	private ApplicationContextRunner counting(ApplicationContextRunner runner) {
		return runner.withBean(LeaderTask.class, () -> (term) -> this.runs.incrementAndGet());
	}

	private ApplicationContextRunner labelled(String label) {
		return counting(Contexts.on(this.server)).withPropertyValues("leader-election.pod.name=own", label);
	}

	/** Every watch ends at once, so the pods are listed again and again. */
	private void answerPods(int code, String list) {
		this.server.inject((exchange) -> exchange.getRequestURI().getPath().contains("/pods") && StubApiServer
			.respond(exchange, exchange.getRequestURI().toString().contains("watch=true") ? 500 : code, list));
	}

	private static String podWith(String role) {
		return """
				{"items": [{"metadata": {"name": "own", "uid": "u", "labels": {"role": "%s"}}}]}""".formatted(role);
	}

	private void awaitMoreRequests() {
		int before = this.server.requests().size();
		Contexts.await().until(() -> this.server.requests().size() > before + 3);
	}

	private static void awaitAccess(ApplicationContext context) {
		Contexts.await().until(() -> context.getBean(Election.class).status().access() == Access.PERMITTED);
	}

	private static String readiness(ApplicationContext context) {
		return context.getBean(ElectionReport.class).readiness();
	}

	static class Shy {

		Shy(Candidacy candidacy) {
			candidacy.withdraw();
		}

	}

}
