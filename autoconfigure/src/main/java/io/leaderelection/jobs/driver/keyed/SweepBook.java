package io.leaderelection.jobs.driver.keyed;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

import io.leaderelection.election.scope.TermWork;
import io.leaderelection.jobs.rules.Progress.History;
import io.leaderelection.jobs.rules.keyed.Budget;
import io.leaderelection.jobs.rules.keyed.KeyRange;
import io.leaderelection.jobs.rules.keyed.KeyedProgress;
import io.leaderelection.jobs.rules.keyed.Sweep;

/**
 * One job's progress on this replica: what it has seen in Leases, what it is sweeping,
 * and what it has given up and must leave in its own Lease. The {@link KeyDispatcher}
 * locks it.
 */
final class SweepBook {

	private final List<OwnedSweep> sweeps = new ArrayList<>();

	private KeyedProgress seen = KeyedProgress.NONE;

	/** What no sweep here moves on any more, and this replica's history of runs. */
	private KeyedProgress left = KeyedProgress.NONE;

	private long version;

	private long storedVersion;

	void see(KeyedProgress stored) {
		this.seen = this.seen.merge(stored);
	}

	KeyedProgress seen() {
		return this.seen;
	}

	/** Begins the job if nothing is known of a range, and says whether it did. */
	boolean beginIfNew(KeyRange range, long now) {
		boolean isNew = !this.seen.merge(this.left).covers(range);
		if (isNew) {
			// For all ranges, so that one which no replica with the job owns yet loses
			// nothing.
			this.left = this.left.merge(KeyedProgress.ofNewJob(now));
		}
		return isNew;
	}

	/** Its last owner wrote its progress with the report that gave it back, or died. */
	List<OwnedSweep> take(KeyRange range, TermWork work, long now) {
		List<OwnedSweep> taken = this.seen.merge(this.left)
			.within(range)
			.stream()
			.map((span) -> new OwnedSweep(new Sweep(span, now), work, now))
			.toList();
		this.sweeps.addAll(taken);
		return taken;
	}

	List<OwnedSweep> sweeps() {
		return this.sweeps;
	}

	List<OwnedSweep> sweepsInAValidTerm() {
		return this.sweeps.stream().filter((owned) -> owned.work.term().isValid()).toList();
	}

	void note(UnaryOperator<History> change) {
		this.left = this.left.with(change.apply(this.left.history()));
	}

	/** Ends the sweeps whose term has no work left. */
	void close(long now) {
		List<OwnedSweep> over = this.sweeps.stream().filter((owned) -> owned.work.hasStopped()).toList();
		if (!over.isEmpty()) {
			this.sweeps.removeAll(over);
			this.left = this.left.merge(progressOf(over, nextVersion(now), false));
		}
	}

	/**
	 * Forgets what a lost term did not store. Another owner may have gone on since, and a
	 * fast clock here would make this look the later.
	 */
	void forgetUnstored() {
		this.sweeps.removeIf((owned) -> owned.work.hasStopped());
		this.left = KeyedProgress.NONE.with(this.left.history());
	}

	/** What to write to a Lease. It may have the only copy of a former holder's spans. */
	KeyedProgress toWrite(KeyedProgress inTheLease, long now) {
		close(now);
		this.left = this.left.lessWhatIsReplacedIn(this.seen);
		return inTheLease.merge(this.left)
			.lessWhatIsReplacedIn(this.seen)
			.merge(progressOf(this.sweeps, nextVersion(now), true));
	}

	/** With what this replica has yet to write. */
	KeyedProgress latest() {
		return this.seen.merge(progressOf(sweepsInAValidTerm(), Long.MAX_VALUE, true).with(this.left.history()));
	}

	private long nextVersion(long now) {
		// The clock orders the writes of those who cannot see each other's Leases.
		this.version = Math.max(now, Math.max(this.version, this.seen.highestVersion()) + 1);
		return this.version;
	}

	private static KeyedProgress progressOf(List<OwnedSweep> some, long version, boolean owned) {
		return Budget.trim(new KeyedProgress(some.stream()
			.flatMap((each) -> each.sweep.spans(version, owned).stream())
			.sorted(Comparator.comparingLong((span) -> span.range().from()))
			.toList(), History.NONE));
	}

	/** The latest that has been made for a write. */
	long version() {
		return this.version;
	}

	void countAsStored(long stored) {
		this.storedVersion = Math.max(this.storedVersion, stored);
	}

	boolean waitsForAWrite(OwnedSweep owned) {
		return this.storedVersion <= owned.waitsForVersionAbove;
	}

}
