package io.leaderelection.simulation;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.jobs.rules.JobNotes;
import io.leaderelection.jobs.rules.JobOrders;
import io.leaderelection.jobs.rules.Orders;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.RunOrder;

/**
 * What must hold for the job of a {@link JobSimulation} that makes up each time: through
 * pauses, reruns, a full Lease, and leaders that keep its notes and orders unread.
 */
final class NightlyAudit {

	private static final String JOB = OrderAudit.NIGHTLY;

	private static final long PERIOD = 11;

	/** No time of the schedule is so early. */
	private static final Instant RERUNS_BEFORE = Instant.ofEpochSecond(1000);

	private final JobSimulation simulation;

	private final World world;

	private final Map<Instant, RunOrder> reruns = new HashMap<>();

	/** For each due time, the last run that has ended. */
	private final Map<Instant, End> ends = new HashMap<>();

	/** From when no write may have carried the notes, and until when. */
	private final List<long[]> fullTimes = new ArrayList<>();

	private Instant firstStored;

	NightlyAudit(JobSimulation simulation) {
		this.simulation = simulation;
		this.world = simulation.world;
		sweep();
	}

	static Instant after(Instant time) {
		return Instant.ofEpochSecond((time.getEpochSecond() / PERIOD + 1) * PERIOD);
	}

	/** Orders two reruns at once, and now and then fills the Lease or pauses the job. */
	void order() {
		long length = this.world.between(0, 25 * World.SECOND);
		if (this.reruns.size() % 6 == 2) {
			this.simulation.server.fill(length);
			this.fullTimes.add(new long[] { this.world.now(), this.world.now() + length });
		}
		else if (this.reruns.size() % 6 == 0) {
			this.simulation.server.order(Orders.pauseKey(JOB), (former) -> "true");
			this.world.after(length, () -> this.simulation.server.order(Orders.pauseKey(JOB), (former) -> null));
		}
		for (int i = 0; i < 2; i++) {
			Instant due = Instant.ofEpochSecond(this.reruns.size());
			RunOrder order = RunOrder.of("id" + this.reruns.size(), JOB, null, due);
			this.reruns.put(due, order);
			this.simulation.server.order(order.name(), (former) -> order.text());
		}
	}

	/** Stands in for the leader's sweeper, whose requests block. */
	private void sweep() {
		LeaseRecord lease = this.simulation.server.lease(JobServer.ELECTION);
		if (lease != null) {
			this.firstStored = (this.firstStored != null) ? this.firstStored
					: JobNotes.read(lease.notes(), JOB).map(Progress::next).orElse(null);
			new Orders(lease.orders()).runs(JOB)
				.stream()
				.filter((order) -> JobOrders.mayRemove(order, Set.of(JOB), lease.notes()))
				.forEach((order) -> this.simulation.server.order(order.name(), (former) -> null));
		}
		this.world.after(World.SECOND, this::sweep);
	}

	void started(Instant due) {
		if (due.isBefore(RERUNS_BEFORE)) {
			String note = this.simulation.server.lease(JobServer.ELECTION)
				.notes()
				.get("order/" + this.reruns.get(due).mark());
			require(note != null && note.contains("running=true"), "a rerun starts before it is stored");
		}
		End former = this.ends.get(due);
		require(former == null || mayBeUnstored(former), "a finished night or rerun is repeated");
	}

	private boolean mayBeUnstored(End end) {
		return end.replica().troubledUntil >= end.at() || this.fullTimes.stream()
			.anyMatch((full) -> full[0] - JobReplica.TIMINGS.retryPeriod() <= end.at()
					&& end.at() <= full[1] + JobReplica.TIMINGS.retryPeriod());
	}

	void finished(Instant due, JobReplica replica) {
		this.ends.put(due, new End(replica, this.world.now()));
	}

	/** Returns how many reruns were ordered. */
	int close(long owedUntil) {
		require(this.ends.keySet().containsAll(this.reruns.keySet()), "a rerun is lost");
		require(this.firstStored != null, "the job's progress is never stored");
		for (Instant due = this.firstStored; due != null && due.toEpochMilli() < owedUntil; due = after(due)) {
			require(this.ends.containsKey(due), "a night is lost");
		}
		LeaseRecord lease = this.simulation.server.lease(JobServer.ELECTION);
		require(new Orders(lease.orders()).runs(JOB).isEmpty()
				&& JobOrders.outdated(lease.notes(), new Orders(lease.orders())).isEmpty(),
				"an order that is over stays in the Lease");
		return this.reruns.size();
	}

	private void require(boolean invariant, String violation) {
		if (!invariant) {
			this.world.fail(violation);
		}
	}

	private record End(JobReplica replica, long at) {
	}

}
