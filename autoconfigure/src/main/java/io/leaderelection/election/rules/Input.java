package io.leaderelection.election.rules;

import java.util.List;
import java.util.Map;

import io.leaderelection.Term;
import org.jspecify.annotations.Nullable;

/**
 * What the {@link Elector} can be told.
 */
public sealed interface Input {

	/** The outcome of an {@link Effect.Send}. */
	record Replied(Request request, Reply reply) implements Input {
	}

	/** A report from an {@link Effect.Watch}. A failure means that it has ended. */
	record Watched(long watchId, Reply report) implements Input {
	}

	/**
	 * Begins a voluntary handover, unless that term is over.
	 *
	 * @param backOff how long not to stand again, even if the successor goes away
	 */
	record StepDown(Term term, long backOff, String cause) implements Input {
	}

	/** Hands over and never stands again, but goes on following. */
	record Leave() implements Input {
	}

	/** Leaves the election for good, as soon as no leader work runs. */
	record ShutDown() implements Input {
	}

	/** All work of the revoked term, listeners included, has ended. */
	record WorkStopped() implements Input {
	}

	/** What others than the driver find out. */
	sealed interface Finding extends Input {

	}

	/** This replica may lead until a time, as far as a second lock goes. */
	record Permitted(long until) implements Finding {
	}

	record PermitWithdrawn() implements Finding {
	}

	/**
	 * The container that this process runs in, for others to watch.
	 *
	 * @param container {@code null} if it cannot be told
	 */
	record RunsIn(@Nullable ContainerRef container) implements Finding {
	}

	/**
	 * This replica's pod is being deleted. It hands over, and from then on lets others go
	 * first.
	 */
	record Terminating() implements Finding {
	}

	/** Hands everything over, and takes nothing until a {@link Stand}. */
	record Withdraw(String cause) implements Finding {
	}

	record Stand() implements Finding {
	}

	/** Whether the application accepts traffic. If not, it lets others go first. */
	record Readiness(boolean ready) implements Finding {
	}

	/** Whether this replica is able to run shards. If not, it lets others go first. */
	record Ability(boolean able) implements Input {
	}

	/** The exits that a holder's pod reports. */
	record ContainersExited(List<ContainerExit> exits) implements Finding {
	}

	/** Has the Lease that a term rests on renewed now, unless that term is over. */
	record WriteNow(Term term) implements Finding {
	}

	/**
	 * Replaces the notes with a member's report, unless that term is over. It goes out
	 * with the next renewal or the release.
	 *
	 * @param urgent whether to renew now
	 */
	record Noted(Term term, Map<String, String> notes, boolean urgent) implements Input {
	}

}
