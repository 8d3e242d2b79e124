package io.leaderelection.shards.rules;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import io.leaderelection.shards.rules.Table.Grant;

/**
 * Works out the next table.
 * <p>
 * Safety rests on one rule: a shard is given only while it is free, and it becomes free
 * only when its owner has reported it drained, or is {@linkplain KnownMembers#isOver
 * over}, and no other member holds it. The table is written by compare-and-set, so two
 * replicas that both plan do no harm. {@link Spread} says who gets what.
 */
final class Planner {

	private final KnownMembers known;

	private final long serial;

	private final long now;

	private final SortedMap<Integer, Grant> grants = new TreeMap<>();

	/**
	 * Prepares one revision.
	 * @param serial that of the next table
	 */
	Planner(KnownMembers known, long serial, long now) {
		this.known = known;
		this.serial = serial;
		this.now = now;
	}

	/** With the table lost, any member may hold any shard. */
	Table rebuild(int count) {
		return new Table(this.serial, count, Map.of(), Set.copyOf(this.known.present(this.now)));
	}

	/** Returns the same table if nothing is to change. */
	Table revise(Table table) {
		Set<Integer> held = heldBy(this.known.present(this.now));
		boolean missesAnOwner = table.grants().isEmpty() && !held.isEmpty();
		if (missesAnOwner || !table.unconfirmed().stream().allMatch((member) -> hasSeen(member, table.serial()))) {
			return table;
		}
		table.grants().forEach((shard, grant) -> {
			if (held.contains(shard) || !hasSeen(grant.owner(), grant.since())) {
				this.grants.put(shard, grant);
			}
		});
		int wanted = agreedCount().orElse(table.count());
		// Another count puts keys into other shards, so none is led across the change.
		int count = this.grants.isEmpty() ? wanted : table.count();
		if (count == wanted) {
			new Spread(this.known, this.grants, count, this.serial, this.now).apply();
		}
		else {
			this.grants.replaceAll((shard, grant) -> grant.recall());
		}
		boolean same = count == table.count() && table.unconfirmed().isEmpty() && this.grants.equals(table.grants());
		return same ? table : new Table(this.serial, count, this.grants, Set.of());
	}

	/**
	 * All members count, and not only those that the table names. If all Leases are
	 * deleted just as a replica starts, it lists none, leads, and rebuilds with nobody to
	 * wait for. Only then does it see the owners write theirs again, still draining.
	 */
	private Set<Integer> heldBy(Collection<Member> members) {
		return members.stream()
			.map(this.known::report)
			.flatMap((report) -> (report != null) ? report.holds().stream() : Stream.empty())
			.collect(Collectors.toSet());
	}

	/** Says whether all that it holds, from that table or an earlier one, is known. */
	private boolean hasSeen(Member member, long serial) {
		MemberReport report = this.known.report(member);
		return this.known.isOver(member, this.now) || (report != null && report.seen() >= serial);
	}

	/** Waiting until all agree changes the count once in a rolling update, at its end. */
	private Optional<Integer> agreedCount() {
		List<Integer> counts = this.known.willing(this.now)
			.stream()
			.map((member) -> Objects.requireNonNull(this.known.report(member)).wants())
			.filter((count) -> count > 0)
			.distinct()
			.toList();
		return (counts.size() == 1) ? Optional.of(counts.get(0)) : Optional.empty();
	}

}
