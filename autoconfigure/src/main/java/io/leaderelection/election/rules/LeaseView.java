package io.leaderelection.election.rules;

import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;

import org.jspecify.annotations.Nullable;

/**
 * What one replica knows of the Lease, and from when it may take it.
 */
final class LeaseView {

	private final String identity;

	private final @Nullable String address;

	private final @Nullable String secret;

	private final long ownDuration;

	private @Nullable LeaseRecord lease;

	/** Of the latest observation that was accepted. */
	private @Nullable Sighting latest;

	private OptionalLong displacingVersion = OptionalLong.empty();

	private OptionalLong renewedAt = OptionalLong.empty();

	private long changedAt;

	private long expiresAt;

	private long distrustedUntil;

	private long lastHolderDuration;

	private long lastSerial;

	/** This process's writes up to this one were made before another holder's. */
	private long lastOutdatedSerial;

	private List<ContainerExit> exits = List.of();

	LeaseView(ElectionSettings settings, long now) {
		this.identity = settings.identity();
		this.address = Objects.toString(settings.address(), null);
		this.secret = settings.secret();
		this.ownDuration = settings.timings().leaseDuration();
		this.changedAt = now;
		this.expiresAt = now;
		this.distrustedUntil = now;
	}

	Signature sign(@Nullable ContainerRef container) {
		return new Signature(this.identity, ++this.lastSerial, container, this.address, this.secret, false);
	}

	/**
	 * Takes in an observation, unless a newer one is known.
	 * <p>
	 * Answers and watch events overtake each other, so a lower version is usually just
	 * late. But after a restore of etcd every version is lower, and a replica that
	 * ignored them would never lead again. An answer to a question asked after the latest
	 * observation arrived cannot be late, so it is believed whatever its version.
	 * @param askedAt when the request was sent, or empty for a watch event
	 */
	boolean accept(Observation seen, OptionalLong askedAt, long now) {
		Sighting previous = this.latest;
		boolean askedSince = previous != null && askedAt.isPresent() && askedAt.getAsLong() > previous.at();
		if (previous != null && seen.version() < previous.version() && !askedSince) {
			return false;
		}
		LeaseRecord next = seen.lease();
		if (previous != null && next != null && next.version() < previous.recordVersion()) {
			// A restore has put an old record back. B, who led until then, may be cut off
			// and still at work. Whatever frees the old record (a release, an exit, this
			// process's own name) says nothing of B.
			this.distrustedUntil = Math.max(this.distrustedUntil, now + longestWait(next));
		}
		boolean changed = previous == null || !Objects.equals(fingerprint(next), fingerprint(this.lease));
		this.lease = next;
		this.latest = new Sighting(seen.version(), (next != null) ? next.version() : seen.version(), now);
		if (changed) {
			noteChange(previous == null, now);
		}
		if (displacesSelf()) {
			this.displacingVersion = OptionalLong.of(seen.version());
		}
		else if (wasDisplacedAfter(seen.version())) {
			this.displacingVersion = OptionalLong.empty();
		}
		return true;
	}

	private void noteChange(boolean firstSight, long now) {
		LeaseRecord current = this.lease;
		this.changedAt = now;
		if (current != null && current.isHeld()) {
			this.lastHolderDuration = (current.durationSeconds() > 0) ? current.durationSeconds() * Timings.SECOND
					: this.ownDuration;
			this.renewedAt = OptionalLong.of(now);
			this.expiresAt = now + this.lastHolderDuration;
		}
		else {
			boolean released = current != null && current.isReleased();
			boolean neverHeld = firstSight && (current == null || current.isBlank());
			// Otherwise it was deleted or cleared, and its holder may have renewed just
			// before.
			this.expiresAt = (released || neverHeld) ? now : now + longestWait(current);
		}
		if (displacesSelf()) {
			this.lastOutdatedSerial = this.lastSerial;
		}
	}

	private long longestWait(@Nullable LeaseRecord record) {
		long recorded = (record != null) ? record.durationSeconds() * Timings.SECOND : 0;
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
		return Math.max(this.distrustedUntil, (isOwnWrite() || isHolderDead()) ? this.changedAt : this.expiresAt);
	}

	private boolean isHolderDead() {
		ContainerRef container = holderContainer();
		for (ContainerExit exit : this.exits) {
			if (container != null && exit.provesDeathOf(container)) {
				return true;
			}
		}
		return false;
	}

	@Nullable ContainerRef holderContainer() {
		Signature signature = holderSignature();
		return (signature != null) ? signature.container() : null;
	}

	@Nullable String holderAddress() {
		Signature signature = holderSignature();
		return (signature != null) ? signature.address() : null;
	}

	boolean holderHasShards() {
		Signature signature = holderSignature();
		return signature != null && signature.sharded();
	}

	private @Nullable Signature holderSignature() {
		return (this.lease != null) ? this.lease.holderSignature() : null;
	}

	/** This process's name, put there by this process, and not by an edit or a backup. */
	boolean isOwnWrite() {
		Signature signature = holderSignature();
		return namesSelf() && signature != null && signature.serial() > this.lastOutdatedSerial;
	}

	/** Whether the record is the one that this request wrote, with its full duration. */
	boolean shows(Request write) {
		Signature signature = holderSignature();
		return this.lease != null && namesSelf() && signature != null
				&& signature.serial() == write.signature().serial()
				&& this.lease.durationSeconds() * Timings.SECOND == this.ownDuration;
	}

	boolean namesSelf() {
		return this.identity.equals(holder());
	}

	/** Whether others were entitled to lead, so that a term of ours cannot go on. */
	boolean displacesSelf() {
		return this.lease != null && (this.lease.isReleased() || (this.lease.isHeld() && !namesSelf()));
	}

	boolean wasDisplacedAfter(long version) {
		return this.displacingVersion.orElse(version) > version;
	}

	@Nullable String holder() {
		return (this.lease != null && this.lease.isHeld()) ? this.lease.holder() : null;
	}

	/** Why nobody can lead, if a record that is not renewed is the reason. */
	@Nullable Failure blockage(long now) {
		if (now >= freeAt() || now - this.changedAt <= this.ownDuration) {
			return null;
		}
		return new Failure(Failure.Kind.BLOCKED, "The Lease is not being renewed, but its holder asked others to wait "
				+ (freeAt() - this.changedAt) / Timings.SECOND
				+ " s. If that holder is gone, set spec.holderIdentity to \"\" and spec.leaseDurationSeconds to 1"
				+ ((this.lease == null) ? " in a new Lease, or restart this replica" : ""));
	}

	@Nullable LeaseRecord lease() {
		return this.lease;
	}

	OptionalLong renewedAt() {
		return this.renewedAt;
	}

	/**
	 * When an observation arrived.
	 *
	 * @param recordVersion no later record can have a lower version
	 */
	private record Sighting(long version, long recordVersion, long at) {
	}

}
