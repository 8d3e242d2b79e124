package io.leaderelection.jobs.rules;

/**
 * What becomes of several due times that were missed.
 */
public enum CatchUp {

	/** One run stands for them all, and those of a pause are dropped. */
	ONCE,

	/** Each has its run, as far as the {@link Backlog} reaches. */
	EACH

}
