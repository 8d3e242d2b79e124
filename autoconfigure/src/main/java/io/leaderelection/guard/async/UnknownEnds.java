package io.leaderelection.guard.async;

import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

import io.leaderelection.election.scope.TermWork;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers the terms in which a method's work may still run, though nothing will report
 * its end. Clients can cause any number of such calls, so all of a term's count as one.
 */
public final class UnknownEnds {

	private static final Logger logger = LoggerFactory.getLogger(UnknownEnds.class);

	/** Weak, so that a term is forgotten once it is over. */
	private final Map<TermWork, Set<Cause>> counted = new WeakHashMap<>();

	private final AtomicBoolean warned = new AtomicBoolean();

	synchronized boolean isFirstIn(TermWork work, Cause cause) {
		return this.counted.computeIfAbsent(work, (term) -> EnumSet.noneOf(Cause.class)).add(cause);
	}

	void warnOnce(String method, Cause cause) {
		if (!this.warned.getAndSet(true)) {
			logger.warn("The work of {} may still be running. {}", method, cause.advice);
		}
	}

	enum Cause {

		/**
		 * Counts for as long as the process lives, since nothing else ends it for sure.
		 */
		FUTURE_ABANDONED("Its future was cancelled or timed out, which stops no code, so this replica cannot hand over "
				+ "without a restart. Return the work's own future as a CompletableFuture, and leave cancel() and "
				+ "orTimeout() to the caller."),

		/** Does not count, or any client that leaves would hold up the next handover. */
		WRITE_ENDED("Its request ended before the work had finished the response, so a handover will not wait for "
				+ "that work unless it runs on Term.executor."),

		/**
		 * Counts until the drain timeout, so that the process halts before a takeover.
		 */
		WRITE_LOST("A loss does not interrupt that work unless it runs on Term.executor.");

		private final String advice;

		Cause(String advice) {
			this.advice = advice;
		}

		boolean counts() {
			return this != WRITE_ENDED;
		}

	}

}
