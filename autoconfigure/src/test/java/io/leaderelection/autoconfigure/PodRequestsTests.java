package io.leaderelection.autoconfigure;

import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class PodRequestsTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	@ParameterizedTest
	@ValueSource(strings = { "pod.name=own", "pod.deletion-cost=10" })
	void podsAreNotReadWithoutAFeatureThatMay(String setting) {
		lead(setting, () -> Contexts.awaitRenewals(this.server));
		assertThat(this.server.requests()).noneMatch((request) -> request.matches("GET .*/pods.*"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "fast-failover=true", "pod.label=leader" })
	void theOwnPodIsReadWithOne(String setting) {
		lead(setting,
				() -> Contexts.await()
					.untilAsserted(() -> assertThat(this.server.requests())
						.anyMatch((request) -> request.matches("GET .*/pods.fieldSelector=metadata.name%3Down"))));
	}

	private void lead(String setting, Runnable meanwhile) {
		Contexts.on(this.server)
			.withPropertyValues("leader-election.pod.name=own", "leader-election." + setting)
			.run((context) -> {
				Contexts.leader(context);
				meanwhile.run();
			});
	}

}
