package io.leaderelection.shards.rules;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;

import io.leaderelection.shards.rules.Table.Grant;

/**
 * Gives out the free shards, and recalls those that would be better off elsewhere.
 * <p>
 * Shards go evenly to the <em>takers</em>: the members of the best {@link Rank} that has
 * any. One that is silent or {@linkplain Newcomers on probation} is no taker, but keeps
 * what it has. After an outage all are silent until they renew, and nothing must move. In
 * a {@link Rollout}, a new taker gets only free shards at first.
 */
final class Spread {

	private final KnownMembers known;

	private final SortedMap<Integer, Grant> grants;

	private final int count;

	private final long serial;

	private final long now;

	private final Rank best;

	/** The shards that each taker has, and is not asked to give back. */
	private final Map<Member, List<Integer>> takers = new LinkedHashMap<>();

	/** The shards that failing members are being tried with. */
	private final Map<Integer, Member> trials = new HashMap<>();

	/** The shards that a taker has stepped down from, or has failed on. */
	private final Set<Integer> unwanted = new HashSet<>();

	private final Set<Member> willing;

	/**
	 * Prepares one revision.
	 * @param grants those that are not free, which it changes
	 */
	Spread(KnownMembers known, SortedMap<Integer, Grant> grants, int count, long serial, long now) {
		this.known = known;
		this.grants = grants;
		this.count = count;
		this.serial = serial;
		this.now = now;
		this.willing = Set.copyOf(known.willing(now));
		List<Member> heard = known.heard(now)
			.stream()
			.map(KnownMembers.Heard::member)
			.filter((member) -> rank(member) != Rank.DEAF)
			.toList();
		this.best = heard.stream().map(this::rank).min(Comparator.naturalOrder()).orElse(Rank.DEAF);
		List<Member> fit = heard.stream().filter((member) -> rank(member) == this.best).toList();
		List<Member> proven = known.proven(fit, now);
		for (Member taker : proven.isEmpty() ? fit : proven) {
			this.takers.put(taker, new ArrayList<>());
			this.unwanted.addAll(report(taker).refuses());
		}
		// A failing taker would only pass its shards on to another of its kind.
		if (this.best != Rank.FAILING) {
			this.takers.keySet().forEach((taker) -> this.unwanted.addAll(report(taker).condition().avoids()));
		}
		for (Member member : heard) {
			if (rank(member).isWorseThan(this.best)) {
				report(member).condition().tries().forEach((shard) -> this.trials.putIfAbsent(shard, member));
			}
		}
		this.unwanted.removeIf((shard) -> shard >= count);
		this.trials.keySet().removeIf((shard) -> shard >= count);
	}

	void apply() {
		if (this.takers.isEmpty()) {
			return;
		}
		this.grants.replaceAll((shard, grant) -> isMisplaced(shard, grant.owner()) ? grant.recall() : grant);
		int toShare = this.count;
		for (Map.Entry<Integer, Grant> each : this.grants.entrySet()) {
			Grant grant = each.getValue();
			List<Integer> kept = this.takers.get(grant.owner());
			if (!grant.recalled() && kept != null) {
				kept.add(each.getKey());
			}
			else if (!grant.recalled() && this.willing.contains(grant.owner())) {
				toShare--;
			}
		}
		List<Integer> free = new ArrayList<>();
		for (int shard = 0; shard < this.count; shard++) {
			if (!this.grants.containsKey(shard) && !placeByItself(shard)) {
				free.add(shard);
			}
		}
		List<Member> sharing = new ArrayList<>(this.takers.keySet());
		if (this.known.rollout().isUnderWay(sharing)) {
			Set<Member> staying = this.known.rollout().ofNewestRevision(sharing);
			free.forEach((shard) -> give(shard, heir(staying)));
			free.clear();
			List<Member> waiting = sharing.stream()
				.filter((taker) -> this.known.rollout().isWaiting(taker, this.now))
				.toList();
			sharing.removeAll(waiting);
			toShare -= waiting.stream().mapToInt(this::size).sum();
		}
		evenOut(sharing, toShare, free.iterator());
	}

	/** The emptiest taker, and of those one that is not about to be replaced. */
	private Member heir(Set<Member> staying) {
		return Collections.min(this.takers.keySet(),
				Comparator.comparingInt(this::size).thenComparing((taker) -> !staying.contains(taker)));
	}

	private boolean isMisplaced(int shard, Member owner) {
		if (!this.willing.contains(owner)) {
			return false;
		}
		Member onTrial = this.trials.get(shard);
		if (onTrial != null) {
			return !onTrial.equals(owner);
		}
		return rank(owner).isWorseThan(this.best) || (this.unwanted.contains(shard) && !wants(owner, shard)
				&& this.takers.keySet().stream().anyMatch((taker) -> wants(taker, shard)));
	}

	private boolean wants(Member member, int shard) {
		return !report(member).refuses().contains(shard) && !report(member).condition().avoids().contains(shard);
	}

	/** Says whether it matters who gets this free shard. */
	private boolean placeByItself(int shard) {
		Member onTrial = this.trials.get(shard);
		if (onTrial != null) {
			give(shard, onTrial);
		}
		else if (this.unwanted.contains(shard)) {
			this.takers.keySet()
				.stream()
				.filter((taker) -> !report(taker).refuses().contains(shard))
				.min(Comparator.comparing((Member taker) -> !wants(taker, shard)).thenComparing(this::size))
				.ifPresent((taker) -> give(shard, taker));
		}
		return onTrial != null || this.unwanted.contains(shard);
	}

	private void evenOut(List<Member> sharing, int toShare, Iterator<Integer> free) {
		List<Member> fullestFirst = new ArrayList<>(sharing);
		fullestFirst.sort(Comparator.comparing((member) -> -size(member)));
		// A shard that is passed around must not push the others around as it goes.
		boolean atRest = this.unwanted.isEmpty() && this.trials.isEmpty();
		for (int place = 0; place < fullestFirst.size(); place++) {
			// The remainder stays with those that have it already, so the fewest move.
			int share = toShare / fullestFirst.size() + ((place < toShare % fullestFirst.size()) ? 1 : 0);
			Member member = fullestFirst.get(place);
			while (size(member) < share && free.hasNext()) {
				give(free.next(), member);
			}
			if (atRest) {
				recallSurplus(Objects.requireNonNull(this.takers.get(member)), share);
			}
		}
	}

	/** Those held longest go first, so a shard that has just moved stays where it is. */
	private void recallSurplus(List<Integer> kept, int share) {
		kept.stream()
			.sorted(Comparator.comparing((Integer shard) -> Objects.requireNonNull(this.grants.get(shard)).since())
				.thenComparing(Comparator.reverseOrder()))
			.limit(Math.max(0, kept.size() - share))
			.forEach((shard) -> this.grants.computeIfPresent(shard, (key, grant) -> grant.recall()));
	}

	private void give(int shard, Member member) {
		this.grants.put(shard, new Grant(member, this.serial, false));
		this.takers.getOrDefault(member, new ArrayList<>()).add(shard);
	}

	private int size(Member taker) {
		return Objects.requireNonNull(this.takers.get(taker)).size();
	}

	private Rank rank(Member member) {
		return report(member).condition().rank();
	}

	private MemberReport report(Member member) {
		return Objects.requireNonNull(this.known.report(member));
	}

}
