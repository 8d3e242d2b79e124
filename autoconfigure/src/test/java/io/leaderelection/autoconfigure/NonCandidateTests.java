package io.leaderelection.autoconfigure;

import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class NonCandidateTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	private final AtomicInteger runs = new AtomicInteger();

	private ApplicationContextRunner nonCandidate(ApplicationContextRunner runner) {
		return runner.withPropertyValues("leader-election.candidate=false")
			.withBean(LeaderTask.class, () -> (term) -> this.runs.incrementAndGet());
	}

	@Test
	void followsIsReadyAndNeverWrites() {
		nonCandidate(Contexts.on(this.server)).run((context) -> {
			Contexts.await().until(() -> this.server.requests().size() > 5);
			assertThat(context.getBean(ElectionReport.class).readiness()).isEqualTo("UP");
			this.server.setHolder("other", 600);
			Contexts.await().until(() -> context.getBean(Leadership.class).currentLeader().isPresent());
			assertThat(context.getBean(Election.class).status().candidate()).isFalse();
		});
		assertThat(this.server.requests()).allMatch((request) -> request.startsWith("GET"));
		assertThat(this.runs).hasValue(0);
	}

	@Test
	void doesNotLeadWithTheElectionOffEither() {
		nonCandidate(Contexts.off()).run((context) -> {
			Contexts.await().until(() -> context.getBean(ElectionReport.class).readiness().equals("UP"));
			assertThat(context.getBean(Leadership.class).isLeader()).isFalse();
			assertThatIllegalStateException().isThrownBy(context.getBean(TestLeadership.class)::grant)
				.withMessageContaining("candidate is false");
		});
		assertThat(this.runs).hasValue(0);
	}

}
