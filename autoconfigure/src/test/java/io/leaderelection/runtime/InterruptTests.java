package io.leaderelection.runtime;

import java.io.IOException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import io.leaderelection.LeaderTask;
import io.leaderelection.LeadershipRevokedEvent;
import io.leaderelection.election.ElectionSettings;
import io.leaderelection.election.ElectionSettings.AfterLoss;
import io.leaderelection.election.Timings;
import io.leaderelection.election.Urgency;
import io.leaderelection.work.Job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Nothing that work does while it is being stopped holds up the election's loop.
 */
class InterruptTests {

	private final CompletableFuture<Void> freed = new CompletableFuture<>();

	private final AtomicInteger renewals = new AtomicInteger();

	private final List<Object> events = new CopyOnWriteArrayList<>();

	private final ElectionSettings settings = new ElectionSettings("me", "ns/app", "memory",
			Timings.of(Duration.ofHours(2), Duration.ofHours(1), Duration.ofMillis(10), Duration.ofHours(1)),
			AfterLoss.REJOIN, Set.of());

	private final Election election = new Election(this.settings, new JvmPlatform());

	private void lead(LeaderTask... tasks) {
		ElectionObserver counter = new ElectionObserver() {

			@Override
			public void renewed(Duration latency, boolean success) {
				InterruptTests.this.renewals.addAndGet(success ? 1 : 0);
			}

		};
		this.election.start(() -> new ElectionSetup(this.settings, new ThreadedStoreCalls(new MemoryLeaseStore()),
				Stream.of(tasks).map((task) -> new NamedTask("t", task)).toList(),
				(event) -> List.of(() -> this.events.add(event)), List.of(counter)));
		await().until(this.election::isLeader);
	}

	private void awaitRevocationAndRenewals() {
		await().until(() -> this.events.stream().anyMatch(LeadershipRevokedEvent.class::isInstance));
		int before = this.renewals.get();
		await().until(() -> this.renewals.get() > before + 3);
	}

	@AfterEach
	void stop() {
		this.freed.complete(null);
		this.election.beginStop().ifPresent(Shutdown::awaitRelease);
	}

	@Test
	void anInterruptThatBlocksOnAChannelDelaysNeitherRenewalNorOtherWork() {
		SlowChannel channel = new SlowChannel();
		CountDownLatch otherStarted = new CountDownLatch(1);
		CountDownLatch otherStopped = new CountDownLatch(1);
		lead((term) -> channel.read(), (term) -> {
			try {
				otherStarted.countDown();
				new CountDownLatch(1).await();
			}
			finally {
				otherStopped.countDown();
			}
		});
		await().until(() -> channel.reading && otherStarted.getCount() == 0);
		this.election.stepDown();
		await().until(() -> channel.closing && otherStopped.getCount() == 0);
		awaitRevocationAndRenewals();
	}

	@Test
	void thousandsOfCancellationsThatBlockTakeAFewThreads() {
		lead();
		Set<Thread> threads = ConcurrentHashMap.newKeySet();
		List<Job> jobs = new CopyOnWriteArrayList<>();
		CountDownLatch cancelled = new CountDownLatch(3000);
		for (int i = 0; i < 3000; i++) {
			jobs.add(this.election.work().admit("future", Urgency.DRAIN, () -> {
				threads.add(Thread.currentThread());
				this.freed.join();
				cancelled.countDown();
			}));
		}
		this.election.stepDown();
		awaitRevocationAndRenewals();
		this.freed.complete(null);
		await().until(() -> cancelled.getCount() == 0);
		assertThat(threads).hasSizeLessThanOrEqualTo(4);
		jobs.forEach(Job::close);
	}

	/** Closing it waits for the read, as a file channel's does. */
	private final class SlowChannel extends AbstractInterruptibleChannel {

		private volatile boolean reading;

		private volatile boolean closing;

		void read() throws IOException {
			begin();
			this.reading = true;
			InterruptTests.this.freed.join();
			end(true);
		}

		@Override
		protected void implCloseChannel() {
			this.closing = true;
			InterruptTests.this.freed.join();
		}

	}

}
