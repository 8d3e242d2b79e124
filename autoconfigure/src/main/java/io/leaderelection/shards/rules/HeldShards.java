package io.leaderelection.shards.rules;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

import io.leaderelection.LeadershipRevokedEvent.Reason;
import io.leaderelection.Term;
import io.leaderelection.election.rules.LeaseTerm;
import io.leaderelection.election.rules.OptionalTimes;
import io.leaderelection.election.rules.Timings;
import io.leaderelection.election.rules.Urgency;
import io.leaderelection.shards.rules.Table.Grant;
import org.jspecify.annotations.Nullable;

/**
 * The shards whose work may be running on this replica, each from its grant until that
 * work has stopped.
 */
final class HeldShards {

	private final long drainTimeout;

	private final Consumer<ShardEffect> effects;

	private final SortedMap<Integer, Held> held = new TreeMap<>();

	/** Until when a shard is not wanted back. */
	private final Map<Integer, Long> refusals = new HashMap<>();

	/** When the work of each draining shard is overdue. */
	private final Map<Integer, Long> overdueAt = new TreeMap<>();

	private final Set<Integer> overdue = new HashSet<>();

	/** A copy of the held shards, since every step reports them and few change them. */
	private @Nullable Set<Integer> snapshot;

	private int count;

	private long seen;

	HeldShards(int count, Timings timings, Consumer<ShardEffect> effects) {
		this.count = count;
		this.drainTimeout = timings.drainTimeout();
		this.effects = effects;
	}

	/**
	 * Drains what a new table takes away, and starts what it gives. A grant gets one
	 * chance, since the next report gives back whatever is not started now.
	 * @param version the table's resource version, which exceeds every earlier owner's
	 * token
	 * @param term the member's, if it may start shards
	 */
	void follow(Table table, long version, @Nullable Member self, @Nullable LeaseTerm term, long now) {
		if (table.serial() > this.seen) {
			this.held.forEach((shard, held) -> {
				if (!held.grant().equals(table.grants().get(shard))) {
					drain(shard, Reason.STEPPED_DOWN, "the shard is being moved", now);
				}
			});
		}
		if (this.held.isEmpty() && this.count != table.count()) {
			this.count = table.count();
			this.refusals.clear();
		}
		if (table.serial() > this.seen && term != null && this.count == table.count()) {
			table.grants().forEach((shard, grant) -> {
				if (grant.owner().equals(self) && grant.since() > this.seen && !grant.recalled()
						&& !this.held.containsKey(shard) && !this.refusals.containsKey(shard)) {
					start(shard, grant, term.part(version));
				}
			});
		}
		this.seen = Math.max(this.seen, table.serial());
	}

	private void start(int shard, Grant grant, LeaseTerm term) {
		this.held.put(shard, new Held(grant, term));
		this.snapshot = null;
		this.effects.accept(new ShardEffect.Grant(shard, this.count, term));
	}

	void stepDown(ShardInput.StepDown stepDown, long now) {
		if (isLeading(stepDown.shard(), stepDown.term())) {
			this.refusals.put(stepDown.shard(), now + stepDown.backOff());
			drain(stepDown.shard(), Reason.STEPPED_DOWN, stepDown.cause(), now);
		}
	}

	void welcome(int shard) {
		this.refusals.remove(shard);
	}

	void drainAll(Reason reason, String cause, long now) {
		this.held.keySet().forEach((shard) -> drain(shard, reason, cause, now));
	}

	private void drain(int shard, Reason reason, String cause, long now) {
		Held current = this.held.get(shard);
		if (current != null && !isDraining(shard)) {
			current.term().beginDrain();
			this.overdueAt.put(shard, now + this.drainTimeout);
			this.effects.accept(new ShardEffect.Revoke(shard, reason, cause));
			this.effects.accept(new ShardEffect.Interrupt(shard, Urgency.DRAIN));
		}
	}

	private boolean isDraining(int shard) {
		return this.overdueAt.containsKey(shard) || this.overdue.contains(shard);
	}

	/** Follows a {@link #drainAll} if the member's term is lost. */
	void interruptAll() {
		this.held.keySet().forEach((shard) -> this.effects.accept(new ShardEffect.Interrupt(shard, Urgency.LOSS)));
	}

	void stopped(int shard) {
		Held ended = this.held.remove(shard);
		this.overdueAt.remove(shard);
		this.overdue.remove(shard);
		this.snapshot = null;
		if (ended != null) {
			// Before the report, since a successor may start at once.
			ended.term().end();
		}
	}

	void expire(long now) {
		this.refusals.values().removeIf((until) -> now >= until);
		this.overdueAt.forEach((shard, at) -> {
			if (now >= at) {
				Objects.requireNonNull(this.held.get(shard)).term().timeOut();
				this.overdue.add(shard);
				this.effects.accept(new ShardEffect.Interrupt(shard, Urgency.OVERDUE));
			}
		});
		this.overdue.forEach(this.overdueAt::remove);
	}

	OptionalLong wakeAt() {
		return OptionalTimes.earlier(earliest(this.refusals), earliest(this.overdueAt));
	}

	private static OptionalLong earliest(Map<Integer, Long> times) {
		return times.isEmpty() ? OptionalLong.empty() : OptionalLong.of(Collections.min(times.values()));
	}

	MemberReport report(Member self, int wants, Condition condition, String revision) {
		return new MemberReport(self.id(), wants, this.seen, shards(), Set.copyOf(this.refusals.keySet()), condition,
				revision);
	}

	Set<Integer> shards() {
		if (this.snapshot == null) {
			this.snapshot = Set.copyOf(this.held.keySet());
		}
		return this.snapshot;
	}

	boolean isLeading(int shard, Term term) {
		Held current = this.held.get(shard);
		return current != null && current.term().equals(term) && !isDraining(shard);
	}

	boolean isEmpty() {
		return this.held.isEmpty();
	}

	boolean isOverdue() {
		return !this.overdue.isEmpty();
	}

	/** The count that the held shards belong to. */
	int count() {
		return this.count;
	}

	private record Held(Grant grant, LeaseTerm term) {
	}

}
