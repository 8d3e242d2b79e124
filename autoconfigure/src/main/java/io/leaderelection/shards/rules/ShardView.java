package io.leaderelection.shards.rules;

import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * The table and the members at one resource version, kept up to date by a list and then a
 * watch. Answers to writes are left out, so that it never shows one Lease ahead of
 * another.
 */
final class ShardView {

	private final Timings timings;

	private final Failure noAnswer;

	private final KnownMembers known;

	private long feedId;

	private long listAt;

	private OptionalLong listingSince = OptionalLong.empty();

	private long lastListAt;

	private long heardAt;

	/** False while a list is due or under way. */
	private boolean watching;

	private OptionalLong version = OptionalLong.empty();

	private @Nullable Failure problem;

	private @Nullable LeaseRecord tableLease;

	/** What {@link #tableLease} says, if it can be read. */
	private @Nullable Table stored;

	private @Nullable Table lastSound;

	private Set<Member> named = Set.of();

	ShardView(ShardSettings settings, long now) {
		this.timings = settings.timings();
		this.noAnswer = new Failure(Failure.Kind.FAILED, settings.election().route() + " did not answer in time");
		this.known = new KnownMembers(this.timings);
		this.listAt = now;
		this.heardAt = now;
	}

	/** Lists anew if the watch has ended or fallen silent. */
	void step(long now, Consumer<ShardEffect> effects) {
		this.known.track(this.named, now);
		if (now >= this.listAt) {
			if (this.listingSince.isPresent()) {
				this.problem = this.noAnswer;
			}
			this.watching = false;
			this.listingSince = OptionalLong.of(now);
			this.lastListAt = now;
			this.listAt = now + this.timings.requestTimeout();
			effects.accept(new ShardEffect.ListAll(++this.feedId));
		}
	}

	/** Says whether the update was still wanted. */
	boolean take(ShardInput.Fed fed, long now, Consumer<ShardEffect> effects) {
		if (fed.feedId() != this.feedId) {
			return false;
		}
		this.listAt = now + this.timings.watchSilence();
		this.watching = !(fed.update() instanceof ShardUpdate.Failed);
		this.heardAt = this.watching ? now : this.heardAt;
		if (fed.update() instanceof ShardUpdate.Listed listed) {
			this.version = OptionalLong.of(listed.version());
			for (int seat = 0; seat < Member.SEATS; seat++) {
				if (listed.leases().containsKey(seat) || this.known.lease(seat) != null) {
					this.known.see(seat, listed.leases().get(seat), now);
				}
			}
			seeTable(listed.leases().get(Table.PLACE), now);
			this.known.listed();
			// A refused watch stays a problem until one works.
			if (this.problem != null && (this.problem.kind() != Failure.Kind.REFUSED || listed.leases().isEmpty())) {
				this.problem = null;
			}
			effects.accept(new ShardEffect.Watch(this.feedId, listed.version()));
		}
		else if (fed.update() instanceof ShardUpdate.Changed changed) {
			this.version = OptionalLong.of(changed.observation().version());
			this.problem = null;
			if (changed.place() == Table.PLACE) {
				seeTable(changed.observation().lease(), now);
			}
			else {
				this.known.see(changed.place(), changed.observation().lease(), now);
			}
		}
		else {
			failed(((ShardUpdate.Failed) fed.update()).failure(), now);
		}
		this.listingSince = OptionalLong.empty();
		return true;
	}

	/**
	 * A watch that has shown this replica's last renewal has missed nothing yet. Slow
	 * renewals can land further apart than a watch may be silent. If it were replaced
	 * just then, a second try that overtook the first would be confirmed too late.
	 */
	void renewed(long version, long now) {
		if (this.watching && version <= this.version.orElseThrow()) {
			this.listAt = now + this.timings.watchSilence();
		}
	}

	private void failed(Failure failure, long now) {
		// Servers end watches in the ordinary course of things.
		if (this.listingSince.isPresent() || failure.kind() == Failure.Kind.REFUSED) {
			this.problem = failure;
		}
		this.feedId++;
		this.listAt = Math.max(now + Math.min(failure.retryAfter(), this.timings.longestRequest()),
				this.lastListAt + this.timings.retryPeriod());
	}

	private void seeTable(@Nullable LeaseRecord lease, long now) {
		this.tableLease = lease;
		this.stored = (lease != null) ? ShardFormat.decodeTable(lease.notes()) : null;
		Table sound = soundTable();
		if (sound != null) {
			this.lastSound = sound;
			this.named = sound.members();
			this.known.track(this.named, now);
		}
	}

	/**
	 * The table, unless it is missing, edited, or older than one that anybody has seen.
	 */
	@Nullable Table soundTable() {
		return (this.stored != null && this.stored.serial() >= highestSerial()) ? this.stored : null;
	}

	private long highestSerial() {
		return Math.max(this.known.highestSerial(), (this.lastSound != null) ? this.lastSound.serial() : 0);
	}

	/**
	 * A resource version exceeds the serials of lost tables that nobody here has seen.
	 */
	long nextSerial() {
		return Math.max(highestSerial() + 1, this.version.orElse(0));
	}

	@Nullable Table lastSoundTable() {
		return this.lastSound;
	}

	@Nullable LeaseRecord lease(int place) {
		return (place == Table.PLACE) ? this.tableLease : this.known.lease(place);
	}

	KnownMembers known() {
		return this.known;
	}

	/** Empty until the first list has come. */
	OptionalLong version() {
		return this.version;
	}

	@Nullable Failure problem() {
		return this.problem;
	}

	/** Whether the watch has fallen silent, and a list has not made up for it. */
	boolean isStale(long now) {
		return now - this.heardAt >= this.timings.watchSilence() + this.timings.requestTimeout();
	}

	long wakeAt() {
		return this.listAt;
	}

}
