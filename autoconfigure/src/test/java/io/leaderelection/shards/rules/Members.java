package io.leaderelection.shards.rules;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import io.leaderelection.election.rules.LeaseRecords;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Timings;

/**
 * A {@link KnownMembers} at 15s / 10s / 2s, with the test playing the members.
 */
final class Members {

	static final long SECOND = Timings.SECOND;

	final KnownMembers known = new KnownMembers(new Timings(15 * SECOND, 10 * SECOND, 2 * SECOND, 10 * SECOND));

	long now;

	private long version;

	void renew(Member member, int wants, long seen, Set<Integer> holds, Integer... refuses) {
		write(member.seat(), member.id(), 15, new Signature(member.id(), 1, null), ShardFormat
			.encode(new MemberReport(member.id(), wants, seen, holds, Set.of(refuses), Condition.UNTOLD, "")));
	}

	void renew(Member member, Table table, Rank rank, Set<Integer> avoids, Integer... tries) {
		write(member.seat(), member.id(), 15, new Signature(member.id(), 1, null),
				ShardFormat.encode(new MemberReport(member.id(), table.count(), table.serial(), kept(table, member),
						Set.of(), new Condition(rank, 2 * SECOND, Set.of(), 0, avoids, Set.of(tries)), "")));
	}

	void release(Member member) {
		write(member.seat(), "", 1, null, ShardFormat.endOf(member));
	}

	void write(int seat, String holder, int seconds, Signature signature, Map<String, String> notes) {
		this.version++;
		this.known.see(seat, LeaseRecords.of(holder, seconds, signature, notes, this.version, this.version, ""),
				this.now);
	}

	Table revise(Table table) {
		this.known.track(table.members(), this.now);
		return new Planner(this.known, table.serial() + 1, this.now).revise(table);
	}

	/** Revises, with members that do as they are told, until nothing changes. */
	Table settle(Table table, Collection<Member> members, int wants) {
		for (int round = 0; round < 10; round++) {
			for (Member member : members) {
				renew(member, wants, table.serial(), kept(table, member));
			}
			Table next = revise(table);
			if (next == table) {
				return table;
			}
			table = next;
		}
		throw new AssertionError("The table does not settle");
	}

	static Set<Integer> kept(Table table, Member member) {
		return table.grants()
			.entrySet()
			.stream()
			.filter((grant) -> grant.getValue().owner().equals(member) && !grant.getValue().recalled())
			.map(Map.Entry::getKey)
			.collect(Collectors.toSet());
	}

}
