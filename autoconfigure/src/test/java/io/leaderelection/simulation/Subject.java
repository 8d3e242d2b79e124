package io.leaderelection.simulation;

/**
 * What a simulation is about.
 */
enum Subject {

	/** The safety of the election, under many short faults. */
	ELECTION,

	/** The same with shards, and with faults of their own. */
	SHARDS,

	/** As {@link #ELECTION}, while replicas withdraw and stand. */
	CANDIDACY,

	/** As {@link #SHARDS}, while replicas withdraw and stand. */
	CANDIDACY_WITH_SHARDS,

	/** What runs while one or two faults last, in a cluster that is otherwise well. */
	AVAILABILITY,

	/** How shards move when a healthy Deployment is updated and scaled. */
	ROLLOUT

}
