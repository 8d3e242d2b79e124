package io.leaderelection.election;

import java.time.Instant;

/**
 * A {@code terminated} state in a pod's status. Its times are on the node's clock.
 */
public record ContainerExit(String podUid, String containerId, String reason, Instant startedAt, Instant finishedAt) {

	/**
	 * Whether this proves that the holder's process is gone. A holder can have read its
	 * predecessor's container ID from a stale status, which only the lifetime gives away.
	 */
	boolean provesDeathOf(ContainerRef holder) {
		boolean sameContainer = this.podUid.equals(holder.podUid()) && this.containerId.equals(holder.containerId());
		boolean witnessed = !this.reason.endsWith("Unknown");
		boolean holderRanInIt = !this.startedAt.isAfter(holder.aliveAt())
				&& !this.finishedAt.isBefore(holder.aliveAt());
		return sameContainer && witnessed && holderRanInIt;
	}

}
