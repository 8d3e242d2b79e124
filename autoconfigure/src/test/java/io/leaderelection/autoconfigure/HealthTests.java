package io.leaderelection.autoconfigure;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

import com.fasterxml.jackson.databind.JsonNode;
import io.leaderelection.LeaderChangedEvent;
import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.rules.ElectionStatus;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import static org.assertj.core.api.Assertions.assertThat;

class HealthTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@ParameterizedTest
	@CsvSource({ "servlet, true, UP", "servlet, false, OUT_OF_SERVICE", "reactive, true, UP",
			"reactive, false, OUT_OF_SERVICE" })
	void theProbesFollowTheTable(String stack, boolean followersReady, String followerReadiness) throws Exception {
		CountDownLatch firstAnswer = new CountDownLatch(1);
		this.server.setHolder("other", 600);
		this.server.inject((exchange) -> !firstAnswer.await(1, TimeUnit.MINUTES));
		try (WebApplication app = new WebApplication(this.server, "spring.main.web-application-type=" + stack,
				"leader-election.followers-ready=" + followersReady,
				"management.endpoint.health.group.liveness.include=livenessState", "leader-election.lease-duration=120",
				"leader-election.renew-deadline=100")) {
			assertThat(app.health()).isEqualTo("UP OUT_OF_SERVICE UP");
			firstAnswer.countDown();
			Contexts.await()
				.until(() -> app.context.getBean(Election.class).status().access() == ElectionStatus.Access.PERMITTED);
			assertThat(app.health()).isEqualTo("UP " + followerReadiness + " UP");

			this.server.answerAll(403);
			Contexts.await().until(() -> details(app).has("lastError"));
			assertThat(app.health()).isEqualTo("UP " + followerReadiness + " UP");
			assertThat(details(app).fieldNames()).toIterable()
				.containsExactly("role", "identity", "holder", "lease", "lastRenewalAgeMillis", "lastError");

			this.server.heal();
			this.server.setHolder("", 1);
			Contexts.await().until(() -> details(app).path("role").asText().equals("leader"));
			assertThat(app.health()).isEqualTo("UP UP UP");

			this.server.setHolder("other", 600);
			app.awaitHealth("DOWN " + followerReadiness + " DOWN");
		}
	}

	private JsonNode details(WebApplication app) throws Exception {
		return app.get("/actuator/health/liveness").at("/components/leaderElection/components/liveness/details");
	}

	@Test
	void theUsersGroupsPathsAndManagementPortKeepWorking() throws Exception {
		this.server.setHolder("other", 600);
		try (WebApplication app = new WebApplication(this.server, "leader-election.followers-ready=false",
				"management.server.port=0", "management.server.address=127.0.0.1",
				"spring.main.lazy-initialization=true", "management.endpoint.health.probes.add-additional-paths=true",
				"management.endpoint.health.group.liveness.include=*",
				"management.endpoint.health.group.readiness.include=ping",
				"management.endpoint.health.group.readiness.status.http-mapping.out-of-service=418",
				"management.endpoint.health.group.readiness.show-details=never",
				"management.endpoint.health.group.readiness.show-components=always")) {
			assertThat(app.send("GET", "/livez").statusCode()).isEqualTo(200);
			assertThat(app.send("GET", "/readyz").statusCode()).isEqualTo(418);
			JsonNode readiness = app.get("/actuator/health/readiness");
			assertThat(readiness.path("components").fieldNames()).toIterable()
				.containsExactly("leaderElection", "ping");
			assertThat(readiness.findValues("details")).isEmpty();
			this.server.setHolder("", 1);
			app.awaitHealth("UP UP UP");
			Contexts.await().until(() -> app.events.contains(new LeaderChangedEvent(this.server.holder())));
			assertThat(app.events).filteredOn(LeadershipGrantedEvent.class::isInstance).hasSize(1);
		}
	}

	@ParameterizedTest
	@CsvSource({ "false, UP", "true, OUT_OF_SERVICE" })
	void aNewReplicaServesThroughAnOutageUnlessItIsToWait(boolean waits, String readiness) {
		this.server.setHolder("other", 600);
		this.server.answerAll(503);
		Contexts.on(this.server).withPropertyValues("leader-election.wait-for-api-server=" + waits).run((context) -> {
			ElectionReport report = context.getBean(ElectionReport.class);
			Contexts.await().until(() -> report.details().containsKey("lastError"));
			assertThat(report).returns(readiness, ElectionReport::readiness).returns("UP", ElectionReport::liveness);
			this.server.heal();
			Contexts.await()
				.until(() -> context.getBean(Election.class).status().access() == ElectionStatus.Access.PERMITTED);
			this.server.answerAll(503);
			Contexts.await().until(() -> report.details().containsKey("lastError"));
			assertThat(report.readiness()).as("in a later outage").isEqualTo("UP");
		});
	}

	@Test
	void aGroupCanExcludeTheElection() throws Exception {
		this.server.answerAll(403);
		try (WebApplication app = new WebApplication(this.server,
				"management.endpoint.health.group.readiness.exclude=leaderElection")) {
			assertThat(app.health()).isEqualTo("UP UP UP");
		}
	}

}
