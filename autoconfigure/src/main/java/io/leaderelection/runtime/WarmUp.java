package io.leaderelection.runtime;

import java.util.List;

import io.leaderelection.election.ElectionStatus;

/**
 * Wins one election in memory when this replica first follows. A real takeover then loads
 * no classes, which would take a JVM that has never led longer than the write does.
 */
public final class WarmUp implements ElectionObserver {

	private final ElectionSettings settings;

	private boolean done;

	public WarmUp(ElectionSettings real) {
		this.settings = new ElectionSettings("warm-up", "", SoloLeaseStore.timings(real.timings()), true, false);
	}

	@Override
	public void changed(ElectionStatus status) {
		if (!this.done && status.phase() == ElectionStatus.Phase.FOLLOWING && status.leader() != null) {
			this.done = true;
			Threads.named("warm-up").newThread(this::run).start();
		}
	}

	private void run() {
		SoloLeaseStore store = new SoloLeaseStore();
		Election election = new Election(this.settings, store, (event) -> {
		}, Election.monotonicClock());
		election.start(List.of((term) -> {
		}));
		try {
			new SoloLeadership(election, store).grant();
		}
		finally {
			election.stop();
		}
	}

}
