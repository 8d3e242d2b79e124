package io.leaderelection.autoconfigure;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

import io.leaderelection.LeaderTask;
import io.leaderelection.Leadership;
import io.leaderelection.Term;
import io.leaderelection.TestLeadership;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.kubernetes.StubApiServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.context.runner.ApplicationContextRunner;

import static org.assertj.core.api.Assertions.assertThat;

class LeaderTaskTests {

	@AutoClose
	private final StubApiServer server = new StubApiServer();

	private ApplicationContextRunner runner(boolean electionOn, LeaderTask task) {
		return (electionOn ? Contexts.on(this.server) : Contexts.off()).withBean(LeaderTask.class, () -> task);
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void runsOncePerTermUntilInterrupted(boolean electionOn) {
		List<String> runs = new CopyOnWriteArrayList<>();
		runner(electionOn, (term) -> {
			runs.add("start");
			try {
				new CountDownLatch(1).await();
			}
			finally {
				runs.add("stop valid=" + term.isValid());
			}
		}).run((context) -> {
			Contexts.await().until(() -> runs.size() == 1);
			context.getBean(Leadership.class).stepDown();
			Contexts.await().until(() -> runs.size() == 3);
		});
		assertThat(runs).containsExactly("start", "stop valid=true", "start", "stop valid=true");
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aTaskThatThrowsStepsDownAndWaitsLongerEachTime(boolean electionOn) {
		List<Long> starts = new CopyOnWriteArrayList<>();
		runner(electionOn, (term) -> {
			starts.add(System.nanoTime());
			throw new IOException("pretended");
		}).run((context) -> Contexts.await().until(() -> starts.size() >= 4));
		for (int i = 0; i < 3; i++) {
			assertThat(Duration.ofNanos(starts.get(i + 1) - starts.get(i)))
				.isGreaterThanOrEqualTo(Duration.ofMillis(300L << i));
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void overdueWorkKeepsTheLeaseAndFailsLivenessUntilItStops(boolean electionOn) {
		CompletableFuture<Void> freed = new CompletableFuture<>();
		List<Term> runs = new CopyOnWriteArrayList<>();
		runner(electionOn, (term) -> {
			runs.add(term);
			freed.join();
		}).withPropertyValues("leader-election.drain-timeout=200ms").run((context) -> {
			Leadership leadership = context.getBean(Leadership.class);
			ElectionReport report = context.getBean(ElectionReport.class);
			Contexts.await().until(() -> !runs.isEmpty());
			leadership.stepDown();
			Contexts.await().until(() -> report.liveness().equals("DOWN"));
			assertThat(runs).singleElement().returns(false, Term::isValid);
			for (int renewal = 0; renewal < 3; renewal++) {
				OptionalLong before = context.getBean(Election.class).status().renewedAt();
				Contexts.await().until(() -> !context.getBean(Election.class).status().renewedAt().equals(before));
			}
			assertThat(leadership.currentLeader()).contains(leadership.identity());

			freed.complete(null);
			Contexts.await().until(() -> runs.size() == 2);
			assertThat(report.liveness()).isEqualTo("UP");
		});
	}

	@Test
	void aLoopThatNeverBlocksStopsAtTheDrainAndKeepsItsTerm() {
		List<String> runs = new CopyOnWriteArrayList<>();
		AtomicReference<Leadership> leadership = new AtomicReference<>();
		runner(false, (term) -> {
			runs.add("start");
			while (term.shouldContinue()) {
				Thread.onSpinWait();
			}
			runs.add("valid=" + term.isValid() + " own=" + leadership.get().termOfCall().equals(Optional.of(term)));
		}).withPropertyValues("leader-election.drain-timeout=1h").run((context) -> {
			leadership.set(context.getBean(Leadership.class));
			Contexts.await().until(() -> !runs.isEmpty());
			assertThat(leadership.get().termOfCall()).isEmpty();
			context.getBean(TestLeadership.class).revoke();
			assertThat(runs).containsExactly("start", "valid=true own=true");
		});
	}

	@Test
	void aNewTermWaitsForTheLostOnesRun() {
		Semaphore mayStop = new Semaphore(0);
		AtomicInteger runs = new AtomicInteger();
		runner(true, (term) -> {
			runs.incrementAndGet();
			mayStop.acquireUninterruptibly();
		}).run((context) -> {
			Contexts.await().until(() -> runs.get() == 1);
			this.server.setHolder("", 1);
			int requests = this.server.requests().size();
			Contexts.await().until(() -> this.server.requests().size() > requests + 6);
			assertThat(runs).hasValue(1);
			mayStop.release(2);
			Contexts.await().until(() -> runs.get() == 2);
		});
	}

}
