package io.leaderelection.autoconfigure;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

import io.leaderelection.election.kubernetes.StubApiServer;
import io.leaderelection.interop.ConfigMapElectorFilter;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

import static org.assertj.core.api.Assertions.assertThat;

class SpringCloudLeaseTests {

	private static final String OLD = "spring.cloud.kubernetes.leader.election.";

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	private final List<String> heard = new CopyOnWriteArrayList<>();

	@Test
	void itsListenersHearOfTheStartersElection() {
		this.server.setHolder("old-pod", 1);
		runner().run((context) -> Contexts.await().until(() -> this.heard.size() == 3));
		assertThat(this.heard).containsExactlyInAnyOrder("NewLeaderEvent old-pod", "NewLeaderEvent pod-1",
				"StartLeadingEvent pod-1", "StopLeadingEvent pod-1");
	}

	@Test
	void itIsRefusedUntilBothUseOneLease() {
		ApplicationContextRunner undecided = runner().withPropertyValues("leader-election.migrate-from-config-map=");
		undecided.run((context) -> assertThat(context).getFailure()
			.hasStackTraceContaining("lease-name to spring-k8s-leader-election-lock"));
		ApplicationContextRunner shared = undecided.withPropertyValues(OLD + "lock-name=app",
				"leader-election.lease-name=app", "leader-election.namespace=default");
		shared.withPropertyValues(OLD + "use-config-map-as-lock=true")
			.run((context) -> assertThat(context).getFailure().hasStackTraceContaining("Stop them all first"));
		assertThat(this.heard).isEmpty();
		shared.run(Contexts::leader);
		assertThat(this.heard).contains("StopLeadingEvent pod-1");
	}

	@ParameterizedTest
	@ValueSource(strings = { "enabled", "publish-events" })
	void itsSwitchesStillApply(String name) {
		runner().withPropertyValues(OLD + name + "=false").run(Contexts::leader);
		assertThat(this.heard).isEmpty();
	}

	@Test
	void theElectorsOfBothClientsAreSwitchedOff() {
		String[] names = Stream
			.of("fabric8.leader.election.Fabric8LeaderElection",
					"client.leader.election.KubernetesClientLeaderElection", "client.KubernetesClient")
			.map((name) -> "org.springframework.cloud.kubernetes." + name + "AutoConfiguration")
			.toArray(String[]::new);
		assertThat(new ConfigMapElectorFilter().match(names, null)).containsExactly(false, false, true);
	}

	private ApplicationContextRunner runner() {
		return Contexts.on(this.server)
			.withConfiguration(AutoConfigurations.of(SpringCloudLeaseAutoConfiguration.class))
			.withPropertyValues(OLD + "enabled=true", "leader-election.identity=pod-1",
					"leader-election.lease-duration=3", "leader-election.renew-deadline=2900ms")
			.withInitializer((context) -> context.addApplicationListener((event) -> {
				if (event.getClass().getPackageName().endsWith(".leader.election.events")) {
					this.heard.add(event.getClass().getSimpleName() + " " + event.getSource());
				}
			}));
	}

}
