package io.leaderelection.testing;

import java.time.Duration;
import java.util.function.BooleanSupplier;

import io.leaderelection.TestLeadership;
import io.leaderelection.election.ElectionSettings;
import io.leaderelection.election.State;
import io.leaderelection.runtime.Election;
import io.leaderelection.runtime.MemoryLeaseStore;
import io.leaderelection.runtime.Threads;

/**
 * Steers an election that is off, through a {@link Rival}.
 */
public final class SoloLeadership implements TestLeadership {

	private static final Duration PATIENCE = Duration.ofSeconds(70);

	/** For overdue work to heed its interrupt. */
	private static final Duration OVERDUE_PATIENCE = Duration.ofSeconds(2);

	private final Election election;

	private final BooleanSupplier isOff;

	private final Rival rival;

	public SoloLeadership(Election election, MemoryLeaseStore store, BooleanSupplier isOff) {
		this.election = election;
		this.isOff = isOff;
		this.rival = new Rival(store);
	}

	@Override
	public void grant() {
		if (this.election.settings().has(ElectionSettings.Option.NEVER_STANDS)) {
			throw new IllegalStateException("A replica with leader-election.candidate=false cannot be granted a term");
		}
		rival().leave();
		await(this.election::isLeader);
	}

	@Override
	public void revoke() {
		rival().queue();
		await(() -> {
			this.election.stepDown();
			return followsRival();
		});
	}

	@Override
	public void lose() {
		rival().seize();
		await(this::followsRival);
	}

	private boolean followsRival() {
		return Rival.IDENTITY.equals(this.election.status().leader())
				&& this.election.status().state() instanceof State.Following;
	}

	private Rival rival() {
		if (!this.isOff.getAsBoolean()) {
			throw new IllegalStateException("TestLeadership needs leader-election.enabled=false");
		}
		return this.rival;
	}

	private void await(BooleanSupplier role) {
		Threads.await(() -> role.getAsBoolean() || this.election.status().workOverdue(), PATIENCE);
		if (!Threads.await(role, OVERDUE_PATIENCE)) {
			throw new IllegalStateException("The role did not change: leader work or a listener has not stopped");
		}
		if (!this.election.flushEvents(PATIENCE)) {
			throw new IllegalStateException("A leadership listener has not returned");
		}
	}

}
