package io.leaderelection.autoconfigure;

import java.util.concurrent.TimeUnit;

import io.leaderelection.Leadership;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class OperationsTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@Test
	void theEndpointReadsButDoesNotStepDownByDefault() throws Exception {
		try (WebApplication app = new WebApplication(this.server)) {
			Leadership leadership = Contexts.leader(app.context);
			assertThat(app.get("/actuator/leaderelection").path("fencingToken").asLong())
				.isEqualTo(leadership.currentTerm().orElseThrow().fencingToken());
			assertThat(app.get("/actuator/info").at("/leaderElection/lease").asText()).isEqualTo("stub/app");
			assertThat(app.send("POST", "/actuator/leaderelection").statusCode()).isEqualTo(405);
			assertThat(leadership.isLeader()).isTrue();
		}
	}

	@Test
	void theEndpointStepsDownOnceGrantedAndTheMetersFollow() throws Exception {
		try (WebApplication app = new WebApplication(this.server,
				"management.endpoint.leaderelection.access=unrestricted")) {
			MeterRegistry meters = app.context.getBean(MeterRegistry.class);
			Contexts.leader(app.context);
			assertThat(app.send("POST", "/actuator/leaderelection").body()).isEqualTo("{\"steppedDown\":true}");
			Contexts.await()
				.until(() -> transitions(meters, "granted") == 2
						&& meters.get("leader.election.renewal.latency").timer().count() > 0);
			assertThat(meters.get("leader.election.leader").tag("lease", "stub/app").gauge().value()).isEqualTo(1);
			this.server.answerAll(500);
			Contexts.await().until(() -> meters.get("leader.election.renewal.failures").counter().count() >= 3);
			assertThat(meters.get("leader.election.renewal.age").timeGauge().value(TimeUnit.MILLISECONDS))
				.isGreaterThanOrEqualTo(150);
			this.server.setHolder("other", 600);
			this.server.heal();
			Contexts.await().until(() -> transitions(meters, "lost") == 1);
			assertThat(transitions(meters, "stepped_down")).isEqualTo(1);
			assertThat(transitions(meters, "shutdown")).isZero();
			assertThat(meters.get("leader.election.leader").gauge().value()).isZero();
		}
	}

	private double transitions(MeterRegistry meters, String reason) {
		return meters.get("leader.election.transitions").tag("reason", reason).counter().count();
	}

	@Test
	void podWritesThatHangDelayNeitherTheGrantNorRenewal() {
		this.server.inject((exchange) -> exchange.getRequestURI().getPath().contains("/pods") && StubApiServer.hang());
		Contexts.on(this.server)
			.withPropertyValues("leader-election.pod.name=pod", "leader-election.pod.label=leader")
			.run((context) -> {
				Contexts.leader(context);
				Contexts.awaitRenewals(this.server);
				assertThat(this.server.requests()).anyMatch((request) -> request.startsWith("PATCH"));
				assertThat(context.getBean(ElectionReport.class).readiness()).as("a pod whose label is unknown")
					.isEqualTo("OUT_OF_SERVICE");
			});
	}

}
