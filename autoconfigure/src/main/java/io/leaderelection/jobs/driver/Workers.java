package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;

import io.leaderelection.Term;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import org.jspecify.annotations.Nullable;

/**
 * The clock, the threads and the code of one job. A fixed job has one thread.
 */
public interface Workers {

	/** The wall clock, in whole milliseconds. */
	Instant now();

	/** Does something later, on one of the job's threads. */
	void after(Duration delay, Runnable action);

	/** Drops what waits for its time. */
	void rest();

	@Nullable WorkPermit admit(TermWork work);

	/**
	 * Interrupts what the calling thread is about to begin, if that takes so long.
	 * @param first is called before the interrupt
	 * @return what to call on the same thread afterwards
	 */
	Runnable interruptAfter(Duration timeout, Runnable first);

	/**
	 * Runs the job's code.
	 * @param ended is given what that threw, on the same thread
	 */
	void run(Attempt attempt, Term term, Consumer<@Nullable Throwable> ended);

}
