package io.leaderelection.election.rules;

import io.leaderelection.LeadershipRevokedEvent.Reason;

/**
 * What the {@link Elector} asks of its driver.
 */
public sealed interface Effect {

	/** Sends a request, whose outcome is an {@link Input.Replied}. */
	record Send(Request request) implements Effect {
	}

	/** Replaces the watch with one whose reports are {@link Input.Watched}. */
	record Watch(long watchId, long afterVersion) implements Effect {
	}

	/** Starts leader work. */
	record Grant(LeaseTerm term) implements Effect {
	}

	/** Once per term. {@link Input.WorkStopped} must follow when its work has ended. */
	record Revoke(Reason reason, String cause) implements Effect {
	}

	record Interrupt(Urgency urgency) implements Effect {
	}

	/** Ends the process, because a successor may soon start beside its work. */
	record Halt() implements Effect {
	}

	/** Reports how long a renewal took and whether it succeeded. */
	record Renewed(long latency, boolean success) implements Effect {
	}

}
