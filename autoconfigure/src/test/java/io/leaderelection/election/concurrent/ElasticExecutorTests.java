package io.leaderelection.election.concurrent;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import static io.leaderelection.election.driver.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

class ElasticExecutorTests {

	private final Executor executor = new ElasticExecutor(Threads.named("test"), Threads.serial("spare"));

	@Test
	void blockedTasksHoldBackNoOther() throws InterruptedException {
		CountDownLatch allRunning = new CountDownLatch(20);
		for (int i = 0; i < 20; i++) {
			this.executor.execute(() -> {
				allRunning.countDown();
				Threads.await(() -> allRunning.getCount() == 0, Duration.ofMinutes(1));
			});
		}
		assertThat(allRunning.await(30, TimeUnit.SECONDS)).isTrue();
	}

	@Test
	void quickTasksShareThreadsAndNoneIsLostToAnother() throws InterruptedException {
		Set<Thread> threads = ConcurrentHashMap.newKeySet();
		CountDownLatch done = new CountDownLatch(5000);
		this.executor.execute(() -> {
			throw new IllegalStateException("pretended");
		});
		IntStream.range(0, 5000).parallel().forEach((i) -> this.executor.execute(() -> {
			threads.add(Thread.currentThread());
			if (!Thread.currentThread().isInterrupted()) {
				done.countDown();
			}
			Thread.currentThread().interrupt();
		}));
		assertThat(done.await(30, TimeUnit.SECONDS)).isTrue();
		assertThat(threads).hasSizeLessThan(200);
	}

	@Test
	void aTaskThatComesLongAfterTheBlockedOnesRunsToo() {
		Executor executor = new JvmPlatform().elastic("test");
		CompletableFuture<Void> last = new CompletableFuture<>();
		for (int blocked = 0; blocked < 5; blocked++) {
			executor.execute(last::join);
		}
		// Long enough for them to count as stuck before the next one comes.
		assertThat(Threads.await(last::isDone, Duration.ofMillis(300))).isFalse();
		executor.execute(() -> last.complete(null));
		try {
			await(last::isDone);
		}
		finally {
			last.complete(null);
		}
	}

	@Test
	void tasksForWhichNoThreadCanBeMadeRunOnTheSpareOne() {
		Executor executor = new ElasticExecutor((task) -> {
			throw new OutOfMemoryError("pretended");
		}, Threads.serial("spare"));
		CountDownLatch ran = new CountDownLatch(100);
		for (int task = 0; task < 100; task++) {
			executor.execute(ran::countDown);
		}
		await(() -> ran.getCount() == 0);
	}

}
