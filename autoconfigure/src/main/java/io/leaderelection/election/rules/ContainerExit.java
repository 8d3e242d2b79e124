package io.leaderelection.election.rules;

import java.time.Instant;

/**
 * A {@code terminated} state in a pod's status. Its times are on the node's clock.
 */
public record ContainerExit(String podUid, String containerId, String reason, int exitCode, Instant startedAt,
		Instant finishedAt) {

	/**
	 * Whether this proves that the holder's process is gone. A holder can have read its
	 * predecessor's container ID from a stale status, which only the lifetime gives away.
	 */
	public boolean provesDeathOf(ContainerRef holder) {
		boolean sameContainer = this.podUid.equals(holder.podUid()) && this.containerId.equals(holder.containerId());
		// CRI-O reports 255 or -1 for a container that it could not ask the runtime
		// about.
		boolean witnessed = !this.reason.endsWith("Unknown") && this.exitCode != 255 && this.exitCode != -1;
		boolean holderRanInIt = !this.startedAt.isAfter(holder.aliveAt())
				&& !this.finishedAt.isBefore(holder.aliveAt());
		return sameContainer && witnessed && holderRanInIt;
	}

}
