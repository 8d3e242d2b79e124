package io.leaderelection.jobs.driver;

import io.leaderelection.Term;

/**
 * What an attempt calls.
 */
@FunctionalInterface
public interface JobCode {

	void run(Attempt attempt, Term term) throws Throwable;

}
