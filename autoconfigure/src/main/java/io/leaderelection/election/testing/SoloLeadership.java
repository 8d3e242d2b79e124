package io.leaderelection.election.testing;

import java.time.Duration;
import java.util.function.BooleanSupplier;

import io.leaderelection.TestLeadership;
import io.leaderelection.election.concurrent.Threads;
import io.leaderelection.election.driver.Election;
import io.leaderelection.election.memory.MemoryLeaseStore;
import io.leaderelection.election.rules.State;
import org.jspecify.annotations.Nullable;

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

	private final @Nullable SoloKeys shards;

	public SoloLeadership(Election election, MemoryLeaseStore store, BooleanSupplier isOff, @Nullable SoloKeys shards) {
		this.shards = shards;
		this.election = election;
		this.isOff = isOff;
		this.rival = new Rival(store);
	}

	@Override
	public void grant() {
		checkCandidate();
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

	@Override
	public void grant(String key) {
		checkCandidate();
		shards().grant(key);
	}

	@Override
	public void revoke(String key) {
		SoloKeys solo = shards();
		if (isCandidate()) {
			solo.revoke(key);
		}
	}

	/** Takes back every shard that {@link #revoke(String)} has taken away. */
	public void grantRevokedShards() {
		if (this.shards != null) {
			this.shards.grantAll();
		}
	}

	private void checkCandidate() {
		this.election.candidacy().objection().ifPresent((objection) -> {
			throw new IllegalStateException("This replica cannot be granted a term, because " + objection);
		});
	}

	private boolean isCandidate() {
		return this.election.candidacy().isCandidate();
	}

	private SoloKeys shards() {
		checkOff();
		if (this.shards == null) {
			throw new IllegalStateException("TestLeadership needs leader-election.shards to move a key");
		}
		return this.shards;
	}

	private boolean followsRival() {
		return RivalFirst.rivalLeads(this.election) && this.election.status().state() instanceof State.Following;
	}

	private Rival rival() {
		checkOff();
		return this.rival;
	}

	private void checkOff() {
		if (!this.isOff.getAsBoolean()) {
			throw new IllegalStateException("TestLeadership needs leader-election.enabled=false");
		}
	}

	private void await(BooleanSupplier role) {
		await(role, () -> this.election.status().workOverdue());
		if (!this.election.flushEvents(PATIENCE)) {
			throw new IllegalStateException("A leadership listener has not returned");
		}
	}

	public static void await(BooleanSupplier role, BooleanSupplier workOverdue) {
		Threads.await(() -> role.getAsBoolean() || workOverdue.getAsBoolean(), PATIENCE);
		if (!Threads.await(role, OVERDUE_PATIENCE)) {
			throw new IllegalStateException("The role did not change: leader work or a listener has not stopped");
		}
	}

}
