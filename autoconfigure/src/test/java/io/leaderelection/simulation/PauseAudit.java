package io.leaderelection.simulation;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import io.leaderelection.election.scope.Scope;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.jobs.rules.Orders;

/**
 * The one pause of a {@link JobSimulation}, which holds its keyed and its fixed jobs
 * alike, and when each replica has seen it.
 */
final class PauseAudit {

	private static final long GLANCE = 100;

	private final JobSimulation simulation;

	private final World world;

	private final Map<JobReplica, Sighting> sightings = new HashMap<>();

	private long orderedAt = Long.MAX_VALUE;

	private long lastSeenAt;

	private boolean inForce;

	PauseAudit(JobSimulation simulation) {
		this.simulation = simulation;
		this.world = simulation.world;
	}

	void pause(long length) {
		if (this.orderedAt == Long.MAX_VALUE) {
			this.orderedAt = this.simulation.trueMillis();
			order("true");
			this.world.after(length / 2, this.simulation::orderRuns);
			this.world.after(length, () -> order(null));
			look();
		}
	}

	private void order(String value) {
		this.inForce = value != null;
		for (String job : List.of(KeyAudit.JOB, OrderAudit.PERIODIC, OrderAudit.MANUAL)) {
			this.simulation.server.order(Orders.pauseKey(job), (former) -> value);
		}
	}

	private void look() {
		boolean seen = this.inForce;
		for (JobReplica replica : this.simulation.living()) {
			Orders orders = new Orders(replica.election.orders());
			seen |= orders.byKey().keySet().stream().anyMatch((key) -> key.startsWith("pause/"));
			if (seesIt(replica)) {
				this.sightings.computeIfAbsent(replica,
						(first) -> new Sighting(replica.wallMillis(), termsOf(replica))).until = replica.wallMillis();
			}
		}
		if (seen) {
			this.lastSeenAt = this.simulation.latestMillis();
			this.world.after(GLANCE * World.MILLI, this::look);
		}
	}

	private static boolean seesIt(JobReplica replica) {
		Orders orders = new Orders(replica.election.orders());
		return orders.pause(KeyAudit.JOB) && orders.pause(OrderAudit.PERIODIC);
	}

	private static List<TermWork> termsOf(JobReplica replica) {
		return replica.election.scopes().stream().map(Scope::work).filter(Objects::nonNull).toList();
	}

	/**
	 * A run that no order asked for has begun.
	 * @param atOnce whether the pause also holds back a start that was being stored
	 */
	void started(JobReplica replica, long due, TermWork work, boolean atOnce) {
		Sighting sighting = this.sightings.get(replica);
		if (sighting == null) {
			return;
		}
		if (seesIt(replica) && (atOnce || due > sighting.from)) {
			this.world.fail(atOnce ? "a paused job runs a key" : "a paused job runs");
		}
		// A later owner cannot know when the pause began.
		if (sighting.terms.contains(work) && due > sighting.from + GLANCE
				&& due < sighting.until - (atOnce ? 0 : OrderAudit.LONGEST_RUN)) {
			this.world.fail((atOnce ? "a key's" : "a") + " time that passed in a pause is made up");
		}
	}

	boolean mayHide(long due) {
		return due >= this.orderedAt - JobSimulation.MOST_SKEW && due <= this.lastSeenAt + GLANCE;
	}

	private static final class Sighting {

		final long from;

		final List<TermWork> terms;

		long until;

		Sighting(long from, List<TermWork> terms) {
			this.from = from;
			this.terms = terms;
		}

	}

}
