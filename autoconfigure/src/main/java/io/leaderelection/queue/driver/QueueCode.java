package io.leaderelection.queue.driver;

import java.util.Collection;
import java.util.function.Consumer;

import io.leaderelection.Term;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import org.jspecify.annotations.Nullable;

/**
 * The application's part of a queue. A simulation's runs have no threads.
 */
public interface QueueCode {

	Collection<String> keys();

	/** Counts the run that this thread is about to make as work of a term. */
	@Nullable WorkPermit adopt(TermWork work);

	/**
	 * Runs the handler.
	 * @param ended is given what it threw, if anything
	 */
	void handle(String key, Term term, Consumer<@Nullable Throwable> ended);

}
