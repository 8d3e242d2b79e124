package io.leaderelection.guard;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import io.leaderelection.election.Urgency;
import io.leaderelection.work.Job;
import io.leaderelection.work.TermWork;

/**
 * Stands in for the calls of one method whose work may still run, though nothing will
 * report its end. They count as one job until the term's drain timeout. Any longer, and a
 * single timeout would cost the election its leader at the next handover.
 */
final class UnknownEnds {

	private static final Logger logger = LoggerFactory.getLogger(UnknownEnds.class);

	private final String method;

	private final AtomicReference<@Nullable TermWork> countedIn = new AtomicReference<>();

	private final AtomicBoolean warned = new AtomicBoolean();

	UnknownEnds(String method) {
		this.method = method;
	}

	/** Called while the call is still counted, so that there is no gap. */
	@SuppressWarnings("FutureReturnValueIgnored")
	void add(TermWork work, String advice) {
		if (this.countedIn.getAndSet(work) != work) {
			CompletableFuture<Urgency> overdue = new CompletableFuture<>();
			Job job = work.follow(this.method + ", whose end is unknown", (urgency) -> {
				if (urgency == Urgency.OVERDUE) {
					overdue.complete(urgency);
				}
			});
			if (job != null) {
				overdue.thenRun(job::close);
			}
		}
		if (work.term().isValid() && !this.warned.getAndSet(true)) {
			logger.warn("The work of {} may still be running, so this term's handover will wait for the whole "
					+ "drain timeout. {}", this.method, advice);
		}
	}

}
