package io.leaderelection.autoconfigure;

import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.leaderelection.LeaderOnly;
import io.leaderelection.Shards;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.actuate.ElectionMetrics;
import io.leaderelection.election.actuate.LeaderElectionEndpoint;
import io.leaderelection.election.concurrent.Threads;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.util.Assert;

import static org.assertj.core.api.Assertions.assertThat;

class WorkReportTests {

	private static final String HOSTILE = "a \"tenant\"\n<b>${x}";

	@AutoClose
	private final StubbornWork stubborn = new StubbornWork();

	private static ApplicationContextRunner runner() {
		return Sharded.context().withPropertyValues("management.endpoints.web.exposure.include=leaderelection");
	}

	private static JsonNode state(ApplicationContext context) {
		return new ObjectMapper().valueToTree(context.getBean(LeaderElectionEndpoint.class).state());
	}

	@Test
	void aCallThatHangsShowsWithItsKeyAndAgeBesideAnyNumberOfTasks() {
		runner().withBean(Syncer.class).run((context) -> {
			IntStream.range(0, 50)
				.forEach(
						(key) -> context.getBean(Shards.class).run("k" + key, (term) -> new CountDownLatch(1).await()));
			Threads.parallel("test").execute(() -> context.getBean(Syncer.class).sync(HOSTILE, this.stubborn::run));
			this.stubborn.awaitStart();
			Contexts.await()
				.until(() -> state(context).at("/work/tasks/count").asInt() == 50
						&& state(context).at("/work/calls/list/0/ageMillis").asLong() > 20);
			assertThat(state(context).at("/work/tasks/list")).hasSize(20);
			assertThat(state(context).at("/work/calls/list")).singleElement().satisfies((call) -> {
				assertThat(call.path("name").asText()).endsWith("Syncer.sync()");
				assertThat(call.path("key").asText()).isEqualTo(HOSTILE);
				assertThat(call.path("shard").asInt(-1)).isEqualTo(context.getBean(Shards.class).shardOf(HOSTILE));
			});
			JsonNode ofKey = new ObjectMapper()
				.valueToTree(context.getBean(LeaderElectionEndpoint.class).ownerOf("owner", "k49"));
			assertThat(ofKey.at("/work/tasks/list").findValuesAsText("key")).containsExactly("k49");
			context.getBean(Shards.class).leadershipOf(HOSTILE).stepDown();
			assertThat(state(context).at("/work/calls/list/0/stopping").asBoolean()).isTrue();
			this.stubborn.finish();
		});
	}

	@Test
	void aFailingKeyShowsUntilItRunsWellAndCostsItsNeighbourNothing() {
		MeterRegistry meters = new SimpleMeterRegistry();
		AtomicBoolean down = new AtomicBoolean(true);
		AtomicInteger neighbourRuns = new AtomicInteger();
		runner().run((context) -> {
			context.getBean(ElectionMetrics.class).bindTo(meters);
			Shards shards = context.getBean(Shards.class);
			shards.run(Sharded.key(shards.shardOf(HOSTILE)), (term) -> neighbourRuns.incrementAndGet());
			shards.run(HOSTILE, (term) -> Assert.state(!down.get(), "The tenant's database is down"));
			JsonNode failure = Contexts.await()
				.until(() -> state(context).at("/work/failingTasks/list/0"),
						(each) -> each.path("failures").asInt() >= 3);
			assertThat(failure.path("key").asText()).isEqualTo(HOSTILE);
			assertThat(failure.path("lastError").asText()).endsWith("The tenant's database is down");
			assertThat(Instant.parse(failure.path("nextTry").asText()))
				.isAfter(Instant.parse(failure.path("failedAt").asText()));
			assertThat(meters.get("leader.election.tasks.failing").gauge().value()).isOne();
			down.set(false);
			Contexts.await().until(() -> meters.get("leader.election.tasks.failing").gauge().value() == 0);
			assertThat(neighbourRuns).hasValue(1);
			assertThat(meters.getMeters()).noneMatch((meter) -> meter.getId().toString().contains("tenant"));
		});
	}

	@Test
	void theLastChangesOfTermShowWithTheirCauses() {
		runner().run((context) -> {
			TestLeadership election = context.getBean(TestLeadership.class);
			for (int round = 0; round < 12; round++) {
				election.revoke(Sharded.key(2));
				election.grant(Sharded.key(2));
			}
			election.lose();
			Contexts.await()
				.untilAsserted(() -> assertThat(state(context).path("termChanges")).hasSize(20)
					.map((change) -> Stream.of("scope", "change", "cause")
						.map((field) -> change.path(field).asText())
						.collect(Collectors.joining(", ")))
					.startsWith("leader, lost, the Lease was taken away",
							"shards 2, granted, the table gives them to this replica",
							"shards 2, stepped_down, a step-down was requested"));
		});
	}

	static class Syncer {

		@LeaderOnly(key = "#tenant")
		void sync(String tenant, Runnable work) {
			work.run();
		}

	}

}
