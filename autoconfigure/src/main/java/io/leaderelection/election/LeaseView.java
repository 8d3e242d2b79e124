package io.leaderelection.election;

import java.util.List;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * What one replica knows of the Lease, and from when it may take it.
 */
final class LeaseView {

	private final String identity;

	private final long ownDuration;

	private @Nullable LeaseRecord lease;

	private long version = -1;

	private long acceptedAt = -1;

	private long displacingVersion = -1;

	private long changedAt;

	private long renewedAt = -1;

	private long expiresAt;

	private long lastHolderDuration;

	private List<ContainerExit> exits = List.of();

	LeaseView(String identity, long ownDuration) {
		this.identity = identity;
		this.ownDuration = ownDuration;
	}

	/**
	 * Takes in an observation, unless a newer one is known. An answer to a question asked
	 * since then is newer whatever its version, as after a restore of etcd.
	 * @param askedAt when the request was sent, or -1 for a watch event
	 */
	boolean accept(Observation seen, long askedAt, long now) {
		if (seen.version() < this.version && askedAt <= this.acceptedAt) {
			return false;
		}
		if (!isKnown() || !Objects.equals(fingerprint(seen.lease()), fingerprint(this.lease))) {
			this.changedAt = now;
			this.expiresAt = now + waitFor(seen.lease());
			if (seen.lease() != null && seen.lease().isHeld()) {
				this.renewedAt = now;
			}
		}
		this.lease = seen.lease();
		this.version = seen.version();
		this.acceptedAt = now;
		this.displacingVersion = displacesSelf() ? this.version : Math.min(this.displacingVersion, this.version);
		return true;
	}

	private long waitFor(@Nullable LeaseRecord next) {
		if (next != null && next.isHeld()) {
			this.lastHolderDuration = (next.durationSeconds() > 0) ? next.durationSeconds() * Timings.SECOND
					: this.ownDuration;
			return this.lastHolderDuration;
		}
		if (!isKnown() || (next != null && next.isReleased())) {
			return 0;
		}
		// Deleted or blanked, not released: the holder may have renewed just before.
		long recorded = (next != null) ? next.durationSeconds() * Timings.SECOND : 0;
		return Math.max(recorded, Math.max(this.lastHolderDuration, this.ownDuration));
	}

	private static @Nullable Object fingerprint(@Nullable LeaseRecord lease) {
		return (lease != null) ? lease.fingerprint() : null;
	}

	void noteExits(List<ContainerExit> exits) {
		this.exits = exits;
	}

	/** From when a replica without a term may try to write its name. */
	long freeAt() {
		return (isOwnWrite() || isHolderDead()) ? 0 : this.expiresAt;
	}

	private boolean isHolderDead() {
		ContainerRef container = holderContainer();
		return container != null && this.exits.stream().anyMatch((exit) -> exit.provesDeathOf(container));
	}

	@Nullable ContainerRef holderContainer() {
		Signature signature = (this.lease != null) ? this.lease.holderSignature() : null;
		return (signature != null) ? signature.container() : null;
	}

	/** This process's name, put there by this process and not by an edit. */
	boolean isOwnWrite() {
		return this.lease != null && namesSelf() && this.lease.holderSignature() != null;
	}

	boolean namesSelf() {
		return this.identity.equals(holder());
	}

	/** Whether others were entitled to lead, so that a term of ours cannot go on. */
	boolean displacesSelf() {
		return this.lease != null && (this.lease.isReleased() || (this.lease.isHeld() && !namesSelf()));
	}

	/** The watch can overtake a reply, and a deletion can then hide the newer holder. */
	boolean wasDisplacedAfter(long version) {
		return this.displacingVersion > version;
	}

	@Nullable String holder() {
		return (this.lease != null && this.lease.isHeld()) ? this.lease.holder() : null;
	}

	private boolean isKnown() {
		return this.version >= 0;
	}

	@Nullable LeaseRecord lease() {
		return this.lease;
	}

	long renewedAt() {
		return this.renewedAt;
	}

	long changedAt() {
		return this.changedAt;
	}

}
