package io.leaderelection.election.context;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;

import io.leaderelection.election.concurrent.Platform;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.driver.ElectionObserver;
import io.leaderelection.election.driver.ElectionSetup;
import io.leaderelection.election.driver.Shutdown;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.ElectionSettings;
import io.leaderelection.election.rules.ElectionStatus;
import io.leaderelection.election.rules.State;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.scope.NamedTask;

/**
 * Wins one election in memory when this replica first follows. A real takeover then loads
 * no classes, which would take a JVM that has never led longer than the write does.
 */
final class WarmUp implements ElectionObserver {

	private static final Duration PATIENCE = Duration.ofSeconds(10);

	private final ElectionSettings settings;

	private final Platform platform;

	private boolean done;

	WarmUp(Timings timings, Platform platform) {
		this.settings = MemoryLeaseStore.settings("warm-up", timings);
		this.platform = platform;
	}

	@Override
	public void changed(ElectionStatus status) {
		if (!this.done && status.state() instanceof State.Following && status.leader() != null) {
			this.done = true;
			this.platform.spawn("warm-up", this::run);
		}
	}

	private void run() {
		Election election = new Election(this.settings, this.platform);
		CountDownLatch ran = new CountDownLatch(1);
		election.start(() -> new ElectionSetup(this.settings, new MemoryLeaseStore(),
				List.of(new NamedTask("warm-up", (term) -> ran.countDown())), (event) -> List.of(), List.of()));
		Threads.await(() -> ran.getCount() == 0, PATIENCE);
		election.beginStop().ifPresent(Shutdown::awaitDrain);
	}

}
