package io.leaderelection.test;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the work of all replicas after each turn of a loop. A term begins only in such
 * a turn, so no overlap can slip through.
 */
final class Referee {

	private final ClusterTime time;

	private Set<TermWork> leading = Set.of();

	private Set<TermWork> ending = Set.of();

	private volatile long changedAt;

	private volatile @Nullable String overlap;

	Referee(ClusterTime time) {
		this.time = time;
	}

	void look(List<TestReplica> replicas) {
		Map<Integer, Worker> workers = new HashMap<>();
		Set<TermWork> leadingNow = new HashSet<>();
		Set<TermWork> endingNow = new HashSet<>();
		for (TestReplica replica : replicas) {
			for (Scope scope : replica.process().scopes()) {
				TermWork work = scope.work();
				if (work != null && !work.hasStopped()) {
					(work.term().shouldContinue() ? leadingNow : endingNow).add(work);
					workers.merge(scope.shard(), new Worker(replica, scope), this::noteOverlap);
				}
			}
		}
		// Or a Lease could run out in a drain, or a load time out, in no real time at
		// all.
		leadingNow.stream()
			.filter((work) -> !this.leading.contains(work))
			.forEach((work) -> this.time.work.giveHeadStart(() -> work.isOpen() || !work.term().shouldContinue()));
		endingNow.stream()
			.filter((work) -> !this.ending.contains(work))
			.forEach((work) -> this.time.work.giveHeadStart(work::hasStopped));
		if (!leadingNow.equals(this.leading) || !endingNow.equals(this.ending)) {
			this.changedAt = this.time.leases.now();
		}
		this.leading = leadingNow;
		this.ending = endingNow;
	}

	private Worker noteOverlap(Worker one, Worker other) {
		if (this.overlap == null) {
			this.overlap = "Two replicas worked at once. " + one + ", and " + other;
		}
		return other;
	}

	/** When a term last began or ended, on the Leases' clock. */
	long changedAt() {
		return this.changedAt;
	}

	void check() {
		if (this.overlap != null) {
			throw new AssertionError(this.overlap);
		}
	}

	private record Worker(TestReplica replica, Scope scope) {

		@Override
		public String toString() {
			return this.replica + " ran " + this.scope.describeWork();
		}

	}

}
