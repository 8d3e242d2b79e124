package io.leaderelection.autoconfigure;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.leaderelection.Leadership;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.rules.State;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.support.GenericApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

class OutageTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@Test
	void withRecoverALeaderStaysLiveLeadsAgainAndRecordsTheLossOnceItCan() {
		List<String> events = new CopyOnWriteArrayList<>();
		AtomicBoolean away = new AtomicBoolean();
		this.server.inject((exchange) -> away.get() ? StubApiServer.respond(exchange, 503, "{}")
				: exchange.getRequestURI().getPath().endsWith("/events")
						&& events.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8))
						&& StubApiServer.respond(exchange, 201, "{}"));
		Contexts.on(this.server)
			.withPropertyValues("leader-election.on-lost=recover", "leader-election.lease-duration=60s",
					"leader-election.renew-deadline=2s")
			.run((context) -> {
				Leadership leadership = Contexts.leader(context);
				away.set(true);
				Contexts.await()
					.until(() -> context.getBean(Election.class).status().state() instanceof State.Following);
				assertThat(context.getBean(ElectionReport.class)).returns("UP", ElectionReport::liveness)
					.returns("UP", ElectionReport::readiness);
				away.set(false);
				Contexts.await()
					.until(() -> leadership.isLeader()
							&& events.stream().anyMatch((event) -> event.contains("was not renewed")));
			});
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aRunnerCanWaitToLeadOnALoneReplica(boolean followersReady) {
		ApplicationContextInitializer<GenericApplicationContext> beans = (context) -> {
			context.registerBean(KubernetesClient.class, () -> Contexts.client(this.server));
			context.registerBean(ApplicationRunner.class, () -> (arguments) -> {
				assertThat(context.getBean(ApplicationAvailability.class).getReadinessState())
					.isEqualTo(ReadinessState.REFUSING_TRAFFIC);
				Contexts.leader(context);
			});
		};
		new SpringApplicationBuilder(ApplicationAvailabilityAutoConfiguration.class,
				LeaderElectionAutoConfiguration.class)
			.web(WebApplicationType.NONE)
			.initializers(beans)
			.properties("leader-election.enabled=true", "spring.application.name=app",
					"leader-election.retry-period=100ms", "leader-election.on-lost=rejoin",
					"leader-election.migrate-from-config-map=false",
					"leader-election.followers-ready=" + followersReady)
			.run()
			.close();
	}

}
