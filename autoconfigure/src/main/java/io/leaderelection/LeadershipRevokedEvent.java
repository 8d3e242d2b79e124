package io.leaderelection;

/**
 * This replica is no longer the leader. Delivered as {@link LeadershipGrantedEvent}
 * describes.
 * <p>
 * Unless the reason is {@link Reason#LOST}, the Lease is held until the listeners have
 * returned, so they can finish leader work within the drain timeout.
 *
 * @param term the term that is ending
 * @param reason why it is ending
 */
public record LeadershipRevokedEvent(Term term, Reason reason) {

	/**
	 * Why a term ends.
	 */
	public enum Reason {

		/** The application is stopping, or its pod is being deleted. */
		SHUTDOWN,

		/**
		 * {@link Leadership#stepDown()} was called, the replica is no longer a
		 * {@linkplain Candidacy candidate}, or a {@link LeaderTask} threw.
		 */
		STEPPED_DOWN,

		/** The Lease could not be renewed in time, or names another holder. */
		LOST

	}

}
