package io.leaderelection.runtime;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.actuate.ElectionReport;
import io.leaderelection.election.Elector;
import io.leaderelection.election.Timings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

class BrokenLoopTests {

	private final List<Object> events = new CopyOnWriteArrayList<>();

	private final AtomicLong clock = new AtomicLong();

	private final Election election = new Election(
			new ElectionSettings("me", "ns/app",
					SoloLeaseStore.timings(new Timings(Timings.SECOND, 2, 1, Timings.SECOND)), false, false),
			new SoloLeaseStore(), this.events::add, this.clock::get);

	private final ElectionReport report = new ElectionReport(this.election, true, Optional::empty);

	private volatile Consumer<Consumer<Elector>> onLoopThread;

	@BeforeEach
	void lead() {
		this.election.addObserver(new ElectionObserver() {
			@Override
			public void started(Consumer<Consumer<Elector>> elector) {
				BrokenLoopTests.this.onLoopThread = elector;
			}
		});
		this.election.start(List.of());
		await().until(() -> this.election.isLeader() && this.onLoopThread != null);
		assertThat(this.report.liveness()).isEqualTo("UP");
	}

	@AfterEach
	void stop() {
		this.election.stop();
	}

	@Test
	void aDeadLoopRevokesAndFailsLiveness() {
		Term term = this.election.currentTerm().orElseThrow();
		this.onLoopThread.accept((elector) -> {
			throw new OutOfMemoryError("pretended");
		});
		await().until(() -> this.events.contains(new LeadershipRevokedEvent(term, Reason.LOST)));
		assertThat(term.isValid()).isFalse();
		assertThat(this.report).returns("DOWN", ElectionReport::liveness).returns("UP", ElectionReport::readiness);
	}

	@Test
	void aStuckLoopFailsLiveness() {
		CompletableFuture<Void> stuck = new CompletableFuture<>();
		CompletableFuture<Void> freed = new CompletableFuture<>();
		this.onLoopThread.accept((elector) -> {
			stuck.complete(null);
			freed.join();
		});
		stuck.join();
		this.clock.set(31 * Timings.SECOND);
		String liveness = this.report.liveness();
		freed.complete(null);
		assertThat(liveness).isEqualTo("DOWN");
	}

}
