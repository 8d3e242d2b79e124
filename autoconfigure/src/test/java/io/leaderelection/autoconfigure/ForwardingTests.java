package io.leaderelection.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.LeaderOnly;
import io.leaderelection.Leadership;
import io.leaderelection.ShardState;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.election.support.MisconfigurationException;
import io.leaderelection.forwarding.Forwarder;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The wiring, in a real election. What is passed on is tested in tests/guard.
 */
class ForwardingTests {

	private static final String ON = "leader-election.forwarding.enabled=true";

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@Test
	@Tag("slow")
	void everyWriteIsServedOnceWhileTheLeaderChanges() throws Exception {
		String[] settings = { ON, "leader-election.forwarding.wait=30s",
				"spring.main.sources=" + Writes.class.getName() };
		try (WebApplication first = new WebApplication(this.server, settings);
				WebApplication second = new WebApplication(this.server, settings)) {
			for (WebApplication leader : List.of(first, second, first)) {
				Leadership leadership = Contexts.leader(leader.context);
				assertThat(first.send("POST", "/writes").body()).isEqualTo(leadership.identity());
				assertThat(second.send("POST", "/writes").body()).isEqualTo(leadership.identity());
				leadership.stepDown();
				assertThat(leader.send("POST", "/writes").statusCode()).isEqualTo(200);
			}
			assertThat(first.context.getBean(Writes.class).count() + second.context.getBean(Writes.class).count())
				.isEqualTo(9);
		}
	}

	@Test
	@Tag("slow")
	void aRequestWaitsForItsShardsStateEvenOnTheOwner() throws Exception {
		try (WebApplication app = new WebApplication(this.server, ON, "leader-election.forwarding.wait=30s",
				"leader-election.enabled=false", "leader-election.shards=1",
				"spring.main.sources=" + Cached.class.getName())) {
			Cached cached = app.context.getBean(Cached.class);
			app.context.getBean(TestLeadership.class).revoke("key");
			CompletableFuture<String> content = cached.loadSlowly();
			new Thread(() -> app.context.getBean(TestLeadership.class).grant("key")).start();
			Contexts.await().until(() -> content.getNumberOfDependents() > 0);
			FutureTask<String> request = new FutureTask<>(() -> app.send("POST", "/cached/key").body());
			new Thread(request).start();
			Contexts.await()
				.until(() -> app.context.getBean(MeterRegistry.class)
					.find("leader.election.work.skips")
					.tag("kind", "call")
					.counters()
					.stream()
					.anyMatch((skips) -> skips.count() > 0));
			content.complete("warm");
			assertThat(request.get()).isEqualTo("warm");
		}
	}

	@Test
	@Tag("slow")
	void aStoppingReplicaForwardsToItsSuccessorUntilItsWebServerStops() {
		String[] settings = { ON, "leader-election.forwarding.wait=20s",
				"spring.main.sources=" + Writes.class.getName() + "," + LastRequest.class.getName() };
		try (WebApplication first = new WebApplication(this.server, settings)) {
			Contexts.leader(first.context);
			try (WebApplication second = new WebApplication(this.server, settings)) {
				FutureTask<String> write = new FutureTask<>(() -> first.send("POST", "/writes").body());
				first.context.getBean(LastRequest.class).request = write;
				first.context.close();
				assertThat(write).succeedsWithin(Duration.ZERO).isEqualTo(Contexts.leader(second.context).identity());
			}
		}
	}

	@Test
	void whileItIsOffNothingIsMadeForIt() {
		WebApplicationContextRunner web = new WebApplicationContextRunner()
			.withConfiguration(AutoConfigurations.of(LeaderElectionAutoConfiguration.class));
		for (String off : List.of("leader-election.forwarding=", "leader-election.forwarding.enabled=",
				"leader-election.forwarding.wait=1")) {
			web.withPropertyValues(off)
				.run((context) -> assertThat(context.getBeanDefinitionNames())
					.noneMatch((name) -> name.contains("Forward")));
		}
		web.withPropertyValues("leader-election.forwarding.enabled=yes")
			.run((context) -> assertThat(context).hasSingleBean(Forwarder.class));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			leader-election.forwarding.wait=-1 | forwarding.wait is '-1s'
			leader-election.forwarding.wait=2h | from 0 to 1h
			leader-election.forwarding.max-body=-1 | from 0 to 64MB
			leader-election.forwarding.max-body=4GB | from 0 to 64MB
			leader-election.forwarding.wait-time=1 | forwarding.wait,
			leader-election.address=grpc://orders:9090 | does not begin with http or https
			server.ssl.client-auth=NEED | the certificate of a client
			""")
	void aSettingThatCannotWorkStopsStartup(String setting, String message) {
		Contexts.off().withPropertyValues(ON, setting).run((context) -> {
			MisconfigurationException failure = (MisconfigurationException) NestedExceptionUtils
				.getRootCause(context.getStartupFailure());
			assertThat(failure.getMessage() + failure.remedy()).contains(message);
		});
	}

	/** Stops after the election and forwarding, and before the web server. */
	static class LastRequest implements SmartLifecycle {

		volatile Runnable request = () -> {
		};

		private volatile boolean running;

		@Override
		public int getPhase() {
			return DEFAULT_PHASE - 1000;
		}

		@Override
		public void start() {
			this.running = true;
		}

		@Override
		public void stop() {
			this.running = false;
			this.request.run();
		}

		@Override
		public boolean isRunning() {
			return this.running;
		}

	}

	@RestController
	static class Writes {

		private final Leadership leadership;

		private final AtomicInteger count = new AtomicInteger();

		Writes(Leadership leadership) {
			this.leadership = leadership;
		}

		@LeaderOnly
		@PostMapping("/writes")
		String write() {
			this.count.incrementAndGet();
			return this.leadership.identity();
		}

		int count() {
			return this.count.get();
		}

	}

	@RestController
	static class Cached {

		private volatile CompletableFuture<String> content = CompletableFuture.completedFuture("old");

		private final ShardState<String> state = ShardState.of((shard, term) -> this.content.get(), (content) -> {
		});

		@Bean
		ShardState<String> state() {
			return this.state;
		}

		CompletableFuture<String> loadSlowly() {
			this.content = new CompletableFuture<>();
			return this.content;
		}

		@LeaderOnly(key = "#key")
		@PostMapping("/cached/{key}")
		String read(@PathVariable String key) {
			return this.state.get(key);
		}

	}

}
