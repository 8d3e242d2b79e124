package io.leaderelection.election.driver;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

import io.leaderelection.LeadershipGrantedEvent;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.election.rules.Urgency;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static io.leaderelection.election.driver.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class StoppingTests {

	@AutoClose
	private Rig rig = new Rig(Duration.ofHours(1));

	private CompletableFuture<Boolean> stopOnAnotherThread(Consumer<Shutdown> wait) {
		Shutdown shutdown = this.rig.election.beginStop().orElseThrow();
		return CompletableFuture.supplyAsync(() -> {
			Thread.currentThread().interrupt();
			wait.accept(shutdown);
			return this.rig.isReleased() && Thread.interrupted();
		}, (task) -> new Thread(task).start());
	}

	private void leadWithAStubbornTask() {
		CountDownLatch started = new CountDownLatch(1);
		this.rig.lead((term) -> {
			started.countDown();
			this.rig.freed.join();
		});
		await(() -> started.getCount() == 0);
	}

	@Test
	void aStopWaitsForTheWorkAndTheReleaseAlsoOnAnInterruptedThread() {
		leadWithAStubbornTask();
		CompletableFuture<Boolean> released = stopOnAnotherThread(Shutdown::awaitDrain);
		this.rig.awaitRenewals();
		assertThat(released).isNotDone();
		assertThatIllegalStateException().isThrownBy(this.rig::start);
		this.rig.freed.complete(null);
		await(released::isDone);
		assertThat(released).isCompletedWithValue(true);
	}

	@Test
	void theWaitForTheReleaseAloneIsOnlyForWorkThatHasStopped() {
		CompletableFuture<Void> mayRelease = new CompletableFuture<>();
		this.rig.beforeStore = (call) -> {
			if (call.equals("RELEASE")) {
				mayRelease.join();
			}
		};
		leadWithAStubbornTask();
		Shutdown shutdown = this.rig.election.beginStop().orElseThrow();
		await(CompletableFuture.runAsync(shutdown::awaitRelease)::isDone);
		this.rig.freed.complete(null);
		await(() -> !this.rig.election.isWorking());
		mayRelease.completeOnTimeout(null, 100, TimeUnit.MILLISECONDS);
		shutdown.awaitRelease();
		assertThat(this.rig.isReleased()).isTrue();
	}

	@Test
	void aReleaseThatOutlastsTheTimeForTheDrainIsWaitedFor() {
		this.rig = new Rig(Duration.ofMillis(1));
		this.rig.beforeStore = (call) -> {
			if (call.equals("RELEASE")) {
				this.rig.freed.completeOnTimeout(null, 4300, TimeUnit.MILLISECONDS).join();
			}
		};
		this.rig.lead();
		this.rig.election.beginStop().orElseThrow().awaitDrain();
		assertThat(this.rig.isReleased()).isTrue();
	}

	@Test
	void overdueWorkIsNamedAndKeepsTheLeaseButNotTheJvm() {
		Set<Thread> earlier = Thread.getAllStackTraces().keySet();
		Callable<List<Boolean>> loopsAreDaemons = () -> Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> !earlier.contains(thread) && thread.getName().equals("leader-election-loop"))
			.map(Thread::isDaemon)
			.toList();
		this.rig = new Rig(Duration.ofMillis(1));
		leadWithAStubbornTask();
		await(() -> loopsAreDaemons.call().equals(List.of(false)));
		this.rig.election.beginStop().orElseThrow().awaitDrain();
		await(() -> loopsAreDaemons.call().equals(List.of(true)));
		this.rig.awaitRenewals();
		assertThat(this.rig.observed).anyMatch((line) -> line.startsWith("overdue: ") && line.contains("the task t"));
		assertThat(this.rig.isReleased()).isFalse();
	}

	@Test
	void aListenerThatHeedsItsInterruptIsFreedWhenOverdueAndTheNextIsNotInterrupted() {
		this.rig = new Rig(Duration.ofMillis(100));
		this.rig.listeners.add((event) -> {
			while (event instanceof LeadershipGrantedEvent && !Thread.currentThread().isInterrupted()) {
				this.rig.freed.complete(null);
				LockSupport.park();
			}
		});
		this.rig.listeners.add((event) -> this.rig.observed.add("interrupted=" + Thread.interrupted()));
		this.rig.lead();
		await(this.rig.freed::isDone);
		this.rig.election.beginStop();
		await(this.rig::isReleased);
		assertThat(this.rig.observed).contains("interrupted=false").doesNotContain("interrupted=true");
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void workThatStopsTheElectionIsNotWaitedForButOtherWorkIs(boolean fromListener) {
		CompletableFuture<Void> otherStarted = new CompletableFuture<>();
		CompletableFuture<Boolean> released = new CompletableFuture<>();
		Runnable stop = () -> {
			otherStarted.join();
			this.rig.election.beginStop().orElseThrow().awaitDrain();
			released.complete(this.rig.isReleased() && !Thread.interrupted());
		};
		this.rig.listeners.add((event) -> {
			if (fromListener && event instanceof LeadershipGrantedEvent) {
				stop.run();
			}
		});
		this.rig.start((term) -> {
			if (!fromListener) {
				stop.run();
			}
		}, (term) -> {
			otherStarted.complete(null);
			this.rig.freed.join();
		});
		await(() -> this.rig.heard.equals(List.of("granted", "SHUTDOWN")));
		this.rig.awaitRenewals();
		assertThat(this.rig.isReleased()).isFalse();
		this.rig.freed.complete(null);
		await(released::isDone);
		assertThat(released).isCompletedWithValue(true);
	}

	@Test
	void aRevokedListenerThatJoinsTheWaitLaterIsNotWaitedForEither() {
		CompletableFuture<Shutdown> shutdown = new CompletableFuture<>();
		this.rig.listeners.add((event) -> {
			if (event instanceof LeadershipRevokedEvent) {
				shutdown.join().awaitDrain();
			}
		});
		this.rig.lead();
		shutdown.complete(this.rig.election.beginStop().orElseThrow());
		await(this.rig::isReleased);
		assertThat(this.rig.heard).containsExactly("granted", "SHUTDOWN");
	}

	@Test
	void workThatIsInSystemExitIsNotWaitedFor() {
		this.rig.lead();
		CountDownLatch started = new CountDownLatch(1);
		new Thread(() -> {
			this.rig.election.work().admit("a job", Urgency.LOSS);
			exit(started);
		}) {
			@Override
			public StackTraceElement[] getStackTrace() {
				return new StackTraceElement[] { new StackTraceElement("java.lang.Shutdown", "exit", null, 0) };
			}
		}.start();
		await(() -> started.getCount() == 0);
		this.rig.election.beginStop();
		await(this.rig::isReleased);
	}

	@Test
	void workInAMethodThatIsOnlyCalledExitIsWaitedFor() {
		CountDownLatch started = new CountDownLatch(1);
		this.rig.lead((term) -> exit(started));
		await(() -> started.getCount() == 0);
		this.rig.election.beginStop();
		this.rig.awaitRenewals();
		assertThat(this.rig.isReleased()).isFalse();
	}

	private void exit(CountDownLatch started) {
		started.countDown();
		this.rig.freed.join();
	}

}
