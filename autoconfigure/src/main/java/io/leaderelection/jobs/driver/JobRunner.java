package io.leaderelection.jobs.driver;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeoutException;

import io.leaderelection.election.scope.TermWork;
import io.leaderelection.election.scope.WorkPermit;
import io.leaderelection.election.support.LogText;
import io.leaderelection.jobs.rules.Fault;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the attempts of one job, fixed or keyed, and decides how each has ended.
 * Which attempt comes when is for the job's rules to say.
 *
 * @param storesMessages whether an error is stored with its key and message, or as its
 * class
 */
public record JobRunner(String name, boolean storesMessages, Workers workers, JobListener listener) {

	/** A timer does not notice when the wall clock is set. */
	public static final Duration LONGEST_WAIT = Duration.ofSeconds(10);

	/**
	 * Makes an attempt on this thread.
	 * @param permit what the {@linkplain Workers#admit workers admitted} for it. It is
	 * closed after the end is noted, so that a handover carries that.
	 */
	public void run(Attempt attempt, @Nullable Duration timeout, TermWork work, WorkPermit permit, Ending ending) {
		RunTerm term = new RunTerm(work);
		permit.setKey(attempt.key());
		work.showToThisThread(term);
		Runnable disarm = (timeout == null) ? null : this.workers.interruptAfter(timeout, () -> {
			term.timeOut();
			this.listener.timedOut(attempt, timeout);
		});
		this.workers.run(attempt, term, (ofCode) -> {
			Throwable thrown = term.awaitEnd(ofCode);
			try (permit) {
				if (disarm != null) {
					disarm.run();
				}
				// A late attempt has failed, however it ends.
				end(attempt, term.wasCutShort(), term.hasTimedOut()
						? new TimeoutException("The run took longer than " + timeout).initCause(thrown) : thrown,
						ending);
			}
		});
	}

	private void end(Attempt attempt, boolean cutShort, @Nullable Throwable failure, Ending ending) {
		if (cutShort) {
			ending.cutShort();
			this.listener.cutShort(attempt, failure);
		}
		else if (failure == null) {
			ending.succeeded(this.workers.now());
		}
		else {
			this.listener.failed(attempt, failure, ending.failed(fault(attempt.key(), failure)));
		}
	}

	/** What to store of an error that has just happened. */
	public Fault fault(@Nullable String key, Throwable failure) {
		String prefix = (key != null) ? "Key '" + LogText.of(key) + "': " : "";
		return new Fault(this.workers.now(), this.storesMessages ? prefix + failure : failure.getClass().getName());
	}

	/** What to store of an order that has just been refused. */
	public Fault refusal(String reason) {
		return fault(null, new IllegalArgumentException("An order is refused, since " + reason));
	}

	/**
	 * Notes an attempt's end in the job's progress. One of its methods is called, once.
	 */
	public interface Ending {

		void succeeded(Instant now);

		/** Returns when the run is tried again, if it is. */
		@Nullable Instant failed(Fault fault);

		/** After a loss this is never written, and the attempt counts as a death. */
		void cutShort();

	}

}
