package io.leaderelection.autoconfigure;

import java.util.stream.Stream;

import io.leaderelection.Shards;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.rules.ElectionStatus.Access;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;

import static org.assertj.core.api.Assertions.assertThat;

class ShardHealthTests {

	@AutoClose
	private final StubbornWork stubborn = new StubbornWork();

	private final MeterRegistry meters = new SimpleMeterRegistry();

	@Test
	void ownershipShowsInTheMetersAndNotInTheProbes() {
		Sharded.context().run((context) -> {
			context.getBean(ElectionMetrics.class).bindTo(this.meters);
			// A gauge turns to NaN once nothing else keeps what it reads.
			System.gc();
			context.getBean(TestLeadership.class).revoke(Sharded.key(1));
			assertThat(Stream.of("count", "owned", "unowned", "members").map(this::gauge)).containsExactly(4, 3, 1, 1);
			Contexts.await().until(() -> transitions("granted") == 4);
			assertThat(transitions("stepped_down")).isOne();
			assertThat(this.meters.getMeters()).flatExtracting((meter) -> meter.getId().getTags())
				.extracting(Tag::getKey)
				.containsOnly("lease", "reason");
			assertThat(gauge("failing")).isZero();

			Sharded.KEYS.forEach(context.getBean(TestLeadership.class)::revoke);
			ElectionReport report = context.getBean(ElectionReport.class);
			assertThat(report).returns("UP", ElectionReport::liveness).returns("UP", ElectionReport::readiness);
			assertThat(report.details()).containsEntry("ownedShards", 0).doesNotContainKeys("fault", "lastError");
		});
	}

	private int gauge(String name) {
		return (int) this.meters.get("leader.election.shards." + name).gauge().value();
	}

	private double transitions(String reason) {
		return this.meters.get("leader.election.shards.transitions").tag("reason", reason).functionCounter().count();
	}

	@Test
	void livenessIsDownWhileAShardsWorkIsOverdue() {
		Sharded.context().withPropertyValues("leader-election.drain-timeout=100ms").run((context) -> {
			ElectionReport report = context.getBean(ElectionReport.class);
			context.getBean(Shards.class).run("stuck", (term) -> this.stubborn.run());
			this.stubborn.awaitStart();
			context.getBean(Shards.class).leadershipOf("stuck").stepDown();
			Contexts.await().until(() -> report.liveness().equals("DOWN"));
			assertThat(report.details().get("fault")).asString().contains("shard's work");
			this.stubborn.finish();
			Contexts.await().until(() -> report.liveness().equals("UP"));
		});
	}

	/**
	 * An application that never accepts traffic may have left that state out of its
	 * probe.
	 */
	@ParameterizedTest
	@CsvSource({ "true, ACCEPTING_TRAFFIC, OUT_OF_SERVICE", "false, ACCEPTING_TRAFFIC, UP",
			"true, REFUSING_TRAFFIC, UP" })
	void readinessWaitsForTheMemberLeaseOnlyIfThatIsToSayReady(boolean candidate, ReadinessState state,
			String readiness) {
		try (StubApiServer server = new StubApiServer()) {
			server.inject((exchange) -> exchange.getRequestURI().toString().contains("labelSelector")
					&& StubApiServer.hang());
			Contexts.on(server)
				.withBean(ApplicationAvailabilityBean.class)
				.withBean("springApplicationArguments", DefaultApplicationArguments.class,
						DefaultApplicationArguments::new)
				.withPropertyValues("leader-election.shards=4", "leader-election.candidate=" + candidate,
						"leader-election.lease-duration=300", "leader-election.renew-deadline=200",
						"leader-election.retry-period=40")
				.run((context) -> {
					AvailabilityChangeEvent.publish(context.getSourceApplicationContext(), state);
					Election election = context.getBean(Election.class);
					Contexts.await()
						.until(() -> election.status().access() == Access.PERMITTED
								&& server.requests().toString().contains("labelSelector"));
					assertThat(context.getBean(ElectionReport.class).readiness()).isEqualTo(readiness);
				});
		}
	}

	@ParameterizedTest
	@CsvSource({ "403, DOWN", "503, UP" })
	void onlyARefusalOfTheShardsLeasesFailsReadiness(int code, String readiness) {
		try (StubApiServer server = new StubApiServer()) {
			server.inject((exchange) -> exchange.getRequestURI().toString().contains("labelSelector")
					&& StubApiServer.respond(exchange, code, "{\"message\":\"no list for you\"}"));
			Contexts.on(server).withPropertyValues("leader-election.shards=4").run((context) -> {
				ElectionReport report = context.getBean(ElectionReport.class);
				Contexts.leader(context);
				Contexts.await()
					.untilAsserted(
							() -> assertThat(report.details().get("lastError")).asString().contains("no list for you"));
				assertThat(report).returns("UP", ElectionReport::liveness)
					.returns(readiness, ElectionReport::readiness);
			});
		}
	}

}
