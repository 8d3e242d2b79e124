package io.leaderelection.election.driver;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;

import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.actuate.ElectionReport;
import io.leaderelection.election.concurrent.JvmPlatform;
import io.leaderelection.election.concurrent.Loop;
import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionSettings.AfterLoss;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static io.leaderelection.election.driver.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
class BrokenLoopTests {

	private final List<Object> events = new CopyOnWriteArrayList<>();

	private final AtomicLong clock = new AtomicLong();

	private final AtomicReference<Runnable> onLoopThread = new AtomicReference<>();

	private final CompletableFuture<String> halted = new CompletableFuture<>();

	private final Platform platform = new JvmPlatform() {

		@Override
		public long now() {
			// The loop's thread also reads the clock between turns.
			if (StackWalker.getInstance()
				.walk((frames) -> frames.anyMatch((frame) -> frame.getClassName().equals(Loop.class.getName())))) {
				Optional.ofNullable(BrokenLoopTests.this.onLoopThread.getAndSet(null)).ifPresent(Runnable::run);
			}
			return BrokenLoopTests.this.clock.get();
		}

		@Override
		public void halt(String why) {
			BrokenLoopTests.this.halted.complete(why);
		}

	};

	private Election election;

	private ElectionReport report;

	private volatile ElectionObserver.Inbox inbox;

	private void lead(AfterLoss afterLoss) {
		ElectionSettings settings = new ElectionSettings("me", "ns/app", "memory",
				MemoryLeaseStore.settings("me", new Timings(Timings.SECOND, 2, 1, Timings.SECOND)).timings(), afterLoss,
				Set.of(), null);
		this.election = new Election(settings, this.platform);
		this.report = new ElectionReport(this.election, true, false, List.of());
		ElectionObserver part = new ElectionObserver() {

			@Override
			public void started(ElectionSettings settings, Inbox inbox) {
				BrokenLoopTests.this.inbox = inbox;
			}

		};
		this.election.start(() -> new ElectionSetup(settings, new MemoryLeaseStore(), List.of(),
				(event) -> List.of(() -> this.events.add(event)),
				List.of(part, new ElectionLog(settings, this.clock::get, ""))));
		await(this.election::isLeader);
		assertThat(this.report).returns("UP", ElectionReport::liveness).returns("UP", ElectionReport::readiness);
	}

	@AfterEach
	void stop() {
		if (this.election != null) {
			this.election.beginStop().ifPresent(Shutdown::awaitRelease);
		}
	}

	@Test
	void aDeadLoopRevokesInterruptsAndFailsBothProbes(CapturedOutput output) {
		lead(AfterLoss.RETIRE);
		Term term = this.election.currentTerm().orElseThrow();
		CountDownLatch cancelled = new CountDownLatch(1);
		this.election.work().admit("a job", Urgency.LOSS, cancelled::countDown);
		this.onLoopThread.set(() -> {
			throw new OutOfMemoryError("pretended");
		});
		await(() -> this.events.contains(new LeadershipRevokedEvent(term, Reason.LOST)) && cancelled.getCount() == 0
				&& output.getOut().contains("OutOfMemoryError: pretended"));
		assertThat(term.isValid()).isFalse();
		assertThat(this.election.currentLeader()).isEmpty();
		assertThat(this.report).returns("DOWN", ElectionReport::liveness).returns("DOWN", ElectionReport::readiness);
		assertThat(this.halted).isNotDone();
	}

	@Test
	void workThatOutlivesADeadLoopHaltsTheProcess() {
		lead(AfterLoss.EXIT);
		CountDownLatch cancelled = new CountDownLatch(1);
		this.election.work().admit("a stubborn job", Urgency.LOSS, cancelled::countDown);
		this.inbox.fail(new IllegalStateException("pretended"));
		await(() -> cancelled.getCount() == 0);
		assertThat(this.halted).isNotDone();
		this.clock.set(Timings.SECOND);
		await(this.halted::isDone);
		assertThat(this.halted.join()).contains("a stubborn job");
	}

	@Test
	void whatAPartOfTheElectionThrowsIsLoggedAndFailsLiveness(CapturedOutput output) {
		lead(AfterLoss.RETIRE);
		Threads.serial("part", this.inbox::fail).schedule(() -> {
			throw new NoSuchFieldError("pretended");
		}, 1, TimeUnit.MILLISECONDS);
		await(() -> output.getOut().contains("A task failed on the thread leader-election-part"));
		assertThat(this.report.liveness()).isEqualTo("DOWN");
	}

	@Test
	void aStuckLoopFailsBothProbes() {
		lead(AfterLoss.RETIRE);
		CompletableFuture<Void> stuck = new CompletableFuture<>();
		CompletableFuture<Void> freed = new CompletableFuture<>();
		this.onLoopThread.set(() -> {
			stuck.complete(null);
			freed.join();
		});
		stuck.join();
		this.clock.set(31 * Timings.SECOND);
		String probes = this.report.liveness() + " " + this.report.readiness();
		freed.complete(null);
		assertThat(probes).isEqualTo("DOWN DOWN");
		await(() -> this.report.liveness().equals("UP"));
	}

}
