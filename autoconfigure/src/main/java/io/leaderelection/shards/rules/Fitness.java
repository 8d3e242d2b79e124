package io.leaderelection.shards.rules;

import java.util.Set;

import io.leaderelection.election.rules.BackOff;
import io.leaderelection.election.rules.Timings;

/**
 * Works out the {@link Condition} that this replica reports.
 */
final class Fitness {

	private static final long LONGEST_WAIT = 300 * Timings.SECOND;

	private final Timings timings;

	private final Blame blame;

	/** Keeps readiness that comes and goes from moving shards each time. */
	private final BackOff relapses;

	private boolean ready = true;

	private boolean hasSaidReady;

	private long readyAt;

	private long nextWait;

	private boolean terminating;

	Fitness(Timings timings, long now) {
		this.timings = timings;
		this.blame = new Blame(timings, now);
		this.relapses = new BackOff(timings.headStart(), Math.max(LONGEST_WAIT, timings.headStart()));
		this.readyAt = now;
	}

	void setReady(boolean ready, long now) {
		if (ready && !this.ready) {
			this.readyAt = now + this.nextWait;
		}
		else if (!ready && this.ready && this.hasSaidReady) {
			this.nextWait = this.relapses.next(now - this.readyAt);
		}
		this.ready = ready;
		this.hasSaidReady |= ready;
	}

	boolean hasRelapsed() {
		return this.nextWait > 0;
	}

	void beginTerminating() {
		this.terminating = true;
	}

	Blame blame() {
		return this.blame;
	}

	Condition condition(boolean deaf, long now) {
		Rank rank = rank(deaf, now);
		if (this.blame.hasNoCase()) {
			return new Condition(rank, this.timings.retryPeriod(), Set.of(), 0, Set.of(), Set.of());
		}
		return new Condition(rank, this.timings.retryPeriod(), this.blame.failing(), this.blame.proof(),
				this.blame.avoided(), (rank == Rank.FAILING && isReady(now)) ? this.blame.trial(now) : Set.of());
	}

	private Rank rank(boolean deaf, long now) {
		if (deaf || this.terminating) {
			return deaf ? Rank.DEAF : Rank.TERMINATING;
		}
		if (this.blame.isToBlame()) {
			return Rank.FAILING;
		}
		return isReady(now) ? Rank.ABLE : Rank.UNREADY;
	}

	private boolean isReady(long now) {
		return this.ready && now >= this.readyAt;
	}

}
