package io.leaderelection.shards.rules;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

import io.leaderelection.election.rules.BackOff;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether this replica is to blame for the tasks that fail on it.
 * <p>
 * A task that throws looks the same whether its key, something that all replicas share,
 * or this replica is at fault. So its shard is <em>avoided</em>, which has the leader
 * move it, and this replica watches what becomes of it. If it fails there too, the
 * replica is cleared, and the new owner keeps the shard. If it runs well, that is a
 * strike, and a second strike makes this member {@link Rank#FAILING}.
 */
final class Blame {

	private static final long STRIKES_COUNT_FOR = 600 * Timings.SECOND;

	private final Timings timings;

	/** The shards that have failed on any member, until they have run well. */
	private final Map<Integer, Case> cases = new TreeMap<>();

	/** Until when the held shards count as failing. */
	private final Map<Integer, Long> failingUntil = new HashMap<>();

	private final BackOff trials;

	private OptionalLong lastStrikeAt = OptionalLong.empty();

	private long clearedAt;

	private long trialAt;

	Blame(Timings timings, long now) {
		this.timings = timings;
		this.trials = new BackOff(5 * timings.headStart(), Math.max(STRIKES_COUNT_FOR, 5 * timings.headStart()));
		this.clearedAt = now;
	}

	void taskFailed(ShardInput.TaskFailed failure, long now) {
		int shard = failure.shard();
		// One failure of a shard with a clean record is no news.
		if (!failure.repeated() && !this.cases.containsKey(shard)) {
			return;
		}
		if (trial(now).contains(shard)) {
			this.trialAt = now + this.trials.next(0);
		}
		Case known = open(shard, failure.proof());
		known.avoided |= failure.repeated() && !known.failedElsewhere;
		this.failingUntil.merge(shard, failure.restartAt() + failure.proof(), Math::max);
	}

	private Case open(int shard, long proof) {
		Case known = this.cases.computeIfAbsent(shard, (key) -> new Case());
		known.proof = Math.max(known.proof, Math.max(proof, this.timings.headStart()));
		known.runner = null;
		return known;
	}

	/**
	 * Takes in how all shards fare.
	 * @param others the other members' latest reports
	 */
	void review(Set<Integer> held, List<KnownMembers.Heard> others, long now) {
		this.failingUntil.entrySet().removeIf((each) -> !held.contains(each.getKey()) || now >= each.getValue());
		for (KnownMembers.Heard other : others) {
			Condition condition = other.report().condition();
			// Where better members are there, a failing one's failures prove nothing.
			if (condition.rank() != Rank.FAILING || (isToBlame() && areAllFailing(others))) {
				other.report().failing().forEach((shard) -> open(shard, condition.proof()).failsElsewhere());
			}
		}
		for (int shard : List.copyOf(this.cases.keySet())) {
			if (held.contains(shard)) {
				watchHere(shard, now);
			}
			else {
				watchElsewhere(shard, others, now);
			}
		}
	}

	private static boolean areAllFailing(List<KnownMembers.Heard> others) {
		return others.stream().noneMatch((other) -> Rank.FAILING.isWorseThan(other.report().condition().rank()));
	}

	private void watchHere(int shard, long now) {
		Case known = this.cases.get(shard);
		if (known != null && !this.failingUntil.containsKey(shard) && known.ranWell("", now)) {
			if (known.blamesThisReplica) {
				this.cases.values().removeIf((each) -> each.blamesThisReplica);
				this.clearedAt = now;
			}
			this.cases.remove(shard);
		}
	}

	private void watchElsewhere(int shard, List<KnownMembers.Heard> others, long now) {
		Case known = this.cases.get(shard);
		if (known == null) {
			return;
		}
		KnownMembers.Heard owner = others.stream()
			.filter((other) -> other.report().holds().contains(shard) && !other.report().failing().contains(shard))
			.findFirst()
			.orElse(null);
		if (owner == null) {
			known.runner = null;
		}
		else if (known.ranWell(owner.report().member(), owner.at()) && !known.blamesThisReplica) {
			ranWellElsewhere(shard, known, now);
		}
	}

	private void ranWellElsewhere(int shard, Case known, long now) {
		if (known.avoided) {
			boolean second = this.lastStrikeAt.isPresent() && now - this.lastStrikeAt.getAsLong() < STRIKES_COUNT_FOR;
			if (second && !isToBlame()) {
				this.trialAt = now + this.trials.next(now - this.clearedAt);
			}
			known.blamesThisReplica = second;
			this.lastStrikeAt = OptionalLong.of(now);
		}
		else if (known.failedElsewhere) {
			// Others have recovered. What still fails here may be this replica's fault.
			this.cases.values().forEach((each) -> each.failedElsewhere = false);
		}
		if (!known.blamesThisReplica) {
			this.cases.remove(shard);
		}
	}

	boolean hasNoCase() {
		return this.cases.isEmpty() && this.failingUntil.isEmpty();
	}

	boolean isToBlame() {
		return !hasNoCase() && this.cases.values().stream().anyMatch((each) -> each.blamesThisReplica);
	}

	/** A shard that failed here is the one to show that this replica has recovered. */
	Set<Integer> trial(long now) {
		return (now >= this.trialAt)
				? shards((each) -> each.blamesThisReplica).stream().limit(1).collect(Collectors.toSet()) : Set.of();
	}

	Set<Integer> avoided() {
		return Set.copyOf(shards((each) -> each.avoided));
	}

	private List<Integer> shards(Predicate<Case> wanted) {
		return this.cases.entrySet()
			.stream()
			.filter((each) -> wanted.test(each.getValue()))
			.map(Map.Entry::getKey)
			.toList();
	}

	Set<Integer> failing() {
		return Set.copyOf(this.failingUntil.keySet());
	}

	long proof() {
		return this.failingUntil.keySet()
			.stream()
			.map(this.cases::get)
			.filter(Objects::nonNull)
			.mapToLong((each) -> each.proof)
			.max()
			.orElse(0);
	}

	/** With another count, the same numbers mean other keys. */
	void forget() {
		this.cases.clear();
		this.failingUntil.clear();
	}

	/** What is known of one shard that has failed. */
	private static final class Case {

		private long proof;

		private boolean failedElsewhere;

		private boolean avoided;

		private boolean blamesThisReplica;

		/** The member that has run it without a failure since {@link #soundSince}. */
		private @Nullable String runner;

		private long soundSince;

		void failsElsewhere() {
			this.failedElsewhere = true;
			this.avoided = false;
			this.blamesThisReplica = false;
		}

		/** Notes that a member ran it at some time, and says whether for long enough. */
		boolean ranWell(String member, long at) {
			if (!member.equals(this.runner)) {
				this.runner = member;
				this.soundSince = at;
			}
			return at - this.soundSince >= this.proof;
		}

	}

}
