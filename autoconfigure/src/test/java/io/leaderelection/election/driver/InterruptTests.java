package io.leaderelection.election.driver;

import java.io.IOException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

import io.leaderelection.election.rules.Urgency;
import io.leaderelection.election.scope.WorkPermit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import static io.leaderelection.election.driver.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Nothing that work does while it is being stopped holds up the election's loop.
 */
class InterruptTests {

	@AutoClose
	private final Rig rig = new Rig(Duration.ofHours(1));

	private final CompletableFuture<Void> freed = this.rig.freed;

	private final Election election = this.rig.election;

	private void awaitRevocationAndRenewals() {
		await(() -> this.rig.heard.contains("STEPPED_DOWN"));
		this.rig.awaitRenewals();
	}

	@Test
	void anInterruptThatBlocksOnAChannelDelaysNeitherRenewalNorOtherWork() {
		SlowChannel channel = new SlowChannel();
		CountDownLatch otherStarted = new CountDownLatch(1);
		CountDownLatch otherStopped = new CountDownLatch(1);
		this.rig.lead((term) -> channel.read(), (term) -> {
			try {
				otherStarted.countDown();
				new CountDownLatch(1).await();
			}
			finally {
				otherStopped.countDown();
			}
		});
		await(() -> channel.reading && otherStarted.getCount() == 0);
		this.election.stepDown();
		await(() -> channel.closing && otherStopped.getCount() == 0);
		awaitRevocationAndRenewals();
	}

	@Test
	void thousandsOfCancellationsThatBlockTakeAFewThreads() {
		this.rig.lead();
		Set<Thread> threads = ConcurrentHashMap.newKeySet();
		List<WorkPermit> jobs = new CopyOnWriteArrayList<>();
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
		await(() -> cancelled.getCount() == 0);
		assertThat(threads).hasSizeLessThanOrEqualTo(4);
		jobs.forEach(WorkPermit::close);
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
