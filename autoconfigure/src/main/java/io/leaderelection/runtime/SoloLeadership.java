package io.leaderelection.runtime;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import io.leaderelection.TestLeadership;
import io.leaderelection.election.ElectionStatus;
import io.leaderelection.election.LeaseStore;
import io.leaderelection.election.Timings;

/**
 * Steers an election that is off, through its {@link SoloLeaseStore}.
 */
public final class SoloLeadership implements TestLeadership {

	private static final Duration PATIENCE = Duration.ofSeconds(70);

	private final Election election;

	private final LeaseStore store;

	public SoloLeadership(Election election, LeaseStore store) {
		this.election = election;
		this.store = store;
	}

	/**
	 * Waits for the first term, so that work scheduled at startup finds a leader.
	 */
	public void awaitFirstTerm() {
		soloStore().rivalLeaves();
		await(() -> this.election.work() != null);
	}

	@Override
	public void grant() {
		soloStore().rivalLeaves();
		awaitWithListeners(
				() -> this.election.isLeader() && this.election.status().phase() == ElectionStatus.Phase.LEADING);
	}

	@Override
	public void revoke() {
		soloStore().rivalQueues();
		awaitWithListeners(() -> {
			this.election.stepDown();
			return followsRival();
		});
	}

	@Override
	public void lose() {
		soloStore().rivalSeizes();
		awaitWithListeners(this::followsRival);
	}

	private boolean followsRival() {
		return SoloLeaseStore.RIVAL.equals(this.election.status().leader()) && !this.election.isWorking();
	}

	private SoloLeaseStore soloStore() {
		if (this.store instanceof SoloLeaseStore solo) {
			return solo;
		}
		throw new IllegalStateException("TestLeadership needs leader-election.enabled=false");
	}

	private void awaitWithListeners(BooleanSupplier condition) {
		await(condition);
		if (!this.election.flushEvents(PATIENCE)) {
			throw new IllegalStateException("A leadership listener has not returned");
		}
	}

	private void await(BooleanSupplier condition) {
		long deadline = this.election.now() + PATIENCE.toNanos();
		while (!condition.getAsBoolean()) {
			if (this.election.status().workOverdue() || this.election.now() > deadline) {
				throw new IllegalStateException("The role did not change: leader work or a listener has not stopped");
			}
			LockSupport.parkNanos(Timings.SECOND / 1000);
		}
	}

}
