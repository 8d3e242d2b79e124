package io.leaderelection.simulation;

import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.jobs.driver.keyed.KeyedScheduler;
import io.leaderelection.shards.rules.Member;

/**
 * Histories of keyed jobs that few seeds tell. Each fails unless its story happens.
 */
public enum JobStory {

	/** A key kills each owner before a renewal could have carried its start. */
	POISON(0) {
		@Override
		void tell(JobSimulation cluster) {
			cluster.keys.poison(10 * World.SECOND);
			waitFor(cluster, "the run is given up", () -> cluster.keys.givenUp == 1);
			expect(cluster, "the run has killed three owners", cluster.keys.kills >= 3);
		}
	},

	/** A key is ordered to run while it is running. */
	SECOND_ORDER(0) {
		@Override
		void tell(JobSimulation cluster) {
			cluster.keys.orderedRunLength = 5 * World.SECOND;
			cluster.keys.order();
			waitFor(cluster, "the ordered run begins", cluster.keys::isRunningAnOrder);
			pass(cluster, 1);
			cluster.keys.order();
			pass(cluster, 2);
			expect(cluster, "the first run outlasts the second order's delivery",
					cluster.keys.isRunningAnOrder() && cluster.keys.orderedRuns() == 1);
		}
	},

	/** A key is added, and is due before the next answer. */
	KEY_ADDED(0) {
		@Override
		void tell(JobSimulation cluster) {
			pass(cluster, 1);
			cluster.keys.addKeyAt(1800);
		}
	},

	/** The same, and its owner leaves after that time and before that answer. */
	KEY_ADDED_BEFORE_A_HANDOVER(0) {
		@Override
		void tell(JobSimulation cluster) {
			KEY_ADDED.tell(cluster);
			pass(cluster, 3);
			cluster.living().get(0).shutDown();
		}
	},

	/** A key is ordered to run before any answer has had it. */
	NEW_KEY_ORDERED(0) {
		@Override
		void tell(JobSimulation cluster) {
			KEY_ADDED.tell(cluster);
			cluster.keys.addAndOrderKey();
		}
	},

	/** A key is removed just before it is due, which is at a reading. */
	KEY_REMOVED(0) {
		@Override
		void tell(JobSimulation cluster) {
			Runnable removal = cluster.keys.addKeyAt(0);
			pass(cluster, 13);
			removal.run();
		}
	},

	/** Shards are turned off while no replica runs, so no member Lease is read again. */
	SHARDS_TURNED_OFF(3) {
		@Override
		void tell(JobSimulation cluster) {
			// The leader's copy may lack the latest runs, which are then repeated.
			cluster.switchShards();
			pass(cluster, 40);
			expect(cluster, "a replica without shards leads",
					cluster.living()
						.stream()
						.anyMatch((replica) -> replica.shards == 0 && replica.election.isLeader()));
		}
	},

	/**
	 * A member Lease has the only record of a run, since a replica without the job leads.
	 * Its next holder renews it, and dies before it has led.
	 */
	SEAT_TAKEN_OVER(1) {
		@Override
		void tell(JobSimulation cluster) {
			JobReplica first = cluster.living().get(0);
			int seat = IntStream.range(0, Member.SEATS)
				.filter((each) -> cluster.server.lease(each) != null)
				.findFirst()
				.orElseThrow();
			waitFor(cluster, "a run ends", () -> cluster.keys.hasUnstoredSuccess(first));
			cluster.withJobs = false;
			first.shutDown();
			waitFor(cluster, "the seat is released", () -> !cluster.server.lease(seat).isHeld());
			long last = versionIn(cluster, seat);
			waitFor(cluster, "a replica without the job leads",
					() -> cluster.living()
						.stream()
						.anyMatch((replica) -> !replica.hasJobs && replica.election.isLeader()));
			pass(cluster, 5);
			cluster.withJobs = true;
			cluster.start();
			waitFor(cluster, "the seat is taken", () -> cluster.server.lease(seat).isHeld());
			LeaseRecord taken = cluster.server.lease(seat);
			waitFor(cluster, "the seat is renewed", () -> cluster.server.lease(seat) != taken);
			expect(cluster, "the leader's copy is older", versionIn(cluster, JobServer.ELECTION) < last);
			cluster.living().forEach(JobReplica::kill);
		}
	};

	private final int shards;

	JobStory(int shards) {
		this.shards = shards;
	}

	/** Goes on from one replica that has run for a while. */
	abstract void tell(JobSimulation cluster);

	/** What a story breaks, or {@code null}. Public for the mutants' class loader. */
	public static String violation(String story) {
		return valueOf(story).run(null);
	}

	String run(StringBuilder history) {
		JobSimulation cluster = new JobSimulation(1, history, true);
		cluster.shards = this.shards;
		cluster.start();
		pass(cluster, 20);
		tell(cluster);
		return cluster.finish().world.violation();
	}

	private static long versionIn(JobSimulation cluster, int place) {
		return KeyedScheduler.progressIn(cluster.server.lease(place), KeyAudit.JOB).highestVersion();
	}

	private static void pass(JobSimulation cluster, int seconds) {
		cluster.world.runUntil(cluster.world.now() + seconds * World.SECOND);
	}

	private static void waitFor(JobSimulation cluster, String event, BooleanSupplier hasHappened) {
		for (int millis = 0; millis < 180_000 && !hasHappened.getAsBoolean(); millis++) {
			cluster.world.runUntil(cluster.world.now() + World.MILLI);
		}
		expect(cluster, event, hasHappened.getAsBoolean());
	}

	private static void expect(JobSimulation cluster, String event, boolean hasHappened) {
		cluster.keys.require(hasHappened, "the story does not happen: " + event);
	}

}
