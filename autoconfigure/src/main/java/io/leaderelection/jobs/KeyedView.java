package io.leaderelection.jobs;

import java.util.Optional;

import io.leaderelection.election.driver.Election;
import io.leaderelection.jobs.driver.keyed.KeyedScheduler;
import io.leaderelection.jobs.rules.Progress;
import io.leaderelection.jobs.rules.keyed.KeyState;
import io.leaderelection.jobs.rules.keyed.KeyedProgress;

/**
 * What this replica knows of its keyed jobs. Spring loads every class in a bean's
 * signatures, so this is no bean, and an application without keyed jobs has none.
 */
final class KeyedView {

	private final Election election;

	private final KeyedScheduler scheduler;

	KeyedView(Election election, KeyedScheduler scheduler) {
		this.election = election;
		this.scheduler = scheduler;
	}

	/** Empty until an owner has seen the job. */
	Optional<Progress> summary(String job) {
		KeyedProgress progress = progress(job);
		return progress.spans().isEmpty() ? Optional.empty() : Optional.of(progress.summary());
	}

	int failedKeys(String job) {
		return progress(job).failedKeys();
	}

	KeyState stateOf(String job, String key) {
		return this.scheduler.stateOf(job, key);
	}

	private KeyedProgress progress(String job) {
		return KeyedScheduler.progressIn(this.election.lease(), job).merge(this.scheduler.latest(job));
	}

}
