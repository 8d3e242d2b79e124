package io.leaderelection.election;

import io.leaderelection.LeadershipRevokedEvent.Reason;

/**
 * What the {@link Elector} asks of its driver. No method may block or call back into the
 * elector.
 */
public interface ElectorActions {

	/** Sends a request, whose outcome goes to {@link Elector#replied}. */
	void send(Request request);

	/** Replaces the watch with one whose reports go to {@link Elector#watched}. */
	void watch(long watchId, long afterVersion);

	/** Starts leader work. */
	void grant(LeaseTerm term);

	/** Stops leader work, once per term. {@link Elector#workStopped} must follow. */
	void revoke(Reason reason, String cause);

	/** Interrupts all leader work, because its term has ended. */
	void abortWork();

	/** Reports how long a renewal took and whether it succeeded. */
	void renewed(long latency, boolean success);

}
