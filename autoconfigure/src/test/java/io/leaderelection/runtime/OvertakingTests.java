package io.leaderelection.runtime;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

class OvertakingTests {

	private final Executor executor = new Overtaking(Threads.named("test"));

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

}
