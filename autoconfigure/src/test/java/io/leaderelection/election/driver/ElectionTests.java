package io.leaderelection.election.driver;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

import io.leaderelection.Leadership;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.Term;
import io.leaderelection.election.scope.RestartingTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.driver.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

class ElectionTests {

	@AutoClose
	private final Rig rig = new Rig(Duration.ofHours(1));

	private final Leadership leadership = this.rig.leadership;

	private final Election election = this.rig.election;

	@Test
	void itAnswersForItsTermFromBeforeTheStartUntilAfterTheStop() {
		assertThat(this.leadership).returns(false, Leadership::isLeader).returns("me", Leadership::identity);
		assertThat(this.election.beginStop()).isEmpty();
		CompletableFuture<Optional<Term>> ofTask = new CompletableFuture<>();
		this.rig.lead((term) -> ofTask.complete(this.leadership.termOfCall()));
		await(ofTask::isDone);
		assertThat(this.leadership.currentTerm()).isPresent().isEqualTo(ofTask.join());
		assertThat(this.leadership.termOfCall()).isEmpty();
		assertThat(this.leadership.currentLeader()).contains("me");
		assertThat(this.leadership.leaderAddress()).contains(URI.create("http://me"));
		assertThat(this.election.unreadyBecause()).contains("pretended");
		assertThat(this.election.isRunning()).isTrue();
		this.rig.start((term) -> this.rig.heard.add("a second start"));

		this.election.beginStop().orElseThrow().awaitDrain();
		assertThat(this.rig.isReleased()).isTrue();
		assertThat(this.leadership.currentTerm()).isEmpty();
		assertThat(this.election).returns(false, Election::isRunning).returns(false, Election::isWorking);
		assertThat(this.election.beginStop()).isEmpty();
		assertThat(this.rig.heard).containsExactly("granted", "SHUTDOWN");
		assertThat(this.rig.observed).containsSubsequence("granted", "the application is stopping", "stopped")
			.contains("leader me");
		await(() -> this.rig.openWatches.get() == 0);
	}

	@Test
	void aStepDownClosesTheTermBeforeItReturnsAndWaitsForTheListeners() {
		this.rig.listeners.add((event) -> {
			if (event instanceof LeadershipRevokedEvent) {
				this.rig.freed.join();
			}
		});
		this.rig.lead();
		this.leadership.stepDown();
		assertThat(this.leadership.isLeader()).isFalse();
		assertThat(this.leadership.currentTerm()).isEmpty();
		this.rig.awaitRenewals();
		assertThat(this.election.flushEvents(Duration.ofMillis(1))).isFalse();
		assertThat(this.rig.isReleased()).isFalse();
		this.rig.freed.complete(null);
		assertThat(this.election.flushEvents(Duration.ofSeconds(30))).isTrue();
		await(this.rig::isReleased);
	}

	@Test
	void aListenerThatThrowsCostsNoOtherItsEvent() {
		this.rig.listeners.add((event) -> {
			throw new AssertionError("pretended");
		});
		this.rig.lead();
		await(() -> this.rig.heard.contains("granted"));
	}

	@Test
	void aTaskThatFailsStepsDownUnlessItRestarts() {
		AtomicInteger restarts = new AtomicInteger();
		this.rig.lead(new RestartingTask((term) -> {
			if (restarts.incrementAndGet() < 3) {
				throw new IOException("pretended");
			}
		}), (term) -> {
			this.rig.freed.join();
			throw new IOException("pretended");
		});
		await(() -> restarts.get() == 3);
		this.rig.awaitRenewals();
		assertThat(restarts).hasValue(3);
		assertThat(this.rig.heard).containsExactly("granted");
		this.rig.freed.complete(null);
		await(() -> this.rig.observed.contains("a leader task failed"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "RENEW", "WATCH" })
	void whatTheStoreThrowsCostsNoTerm(String call) {
		AtomicBoolean thrown = new AtomicBoolean();
		this.rig.beforeStore = (each) -> {
			if (each.equals(call) && !thrown.getAndSet(true)) {
				throw new NoSuchFieldError("pretended");
			}
		};
		this.rig.lead();
		await(thrown::get);
		this.rig.awaitRenewals();
		assertThat(this.rig.heard).containsExactly("granted");
		assertThat(this.rig.observed.contains("java.lang.NoSuchFieldError: pretended")).isEqualTo(call.equals("RENEW"));
	}

	@Test
	void aStoreThatCannotBeOpenedBreaksTheElection() {
		this.rig.beforeStore = (call) -> {
			throw new NoClassDefFoundError("pretended");
		};
		this.rig.start();
		await(this.election::isLoopBroken);
	}

	@Test
	void oneThatIsStillOpeningHoldsUpNoShutdown() {
		this.rig.beforeStore = (call) -> this.rig.freed.join();
		this.rig.start();
		this.election.beginStop();
		await(() -> this.rig.observed.contains("stopped"));
		assertThat(this.election.isLoopBroken()).isFalse();
	}

}
