package io.leaderelection.simulation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.scope.TermWork;
import io.leaderelection.shards.rules.Table;

/**
 * The safety of shards. Two terms share a key if they are for one shard, or for different
 * counts. A leader without shards has the one shard of the count 0.
 */
final class ShardReferee {

	private final World world;

	private final Referee referee;

	/** By count and shard, the terms that may be valid or have work. */
	private final Map<Integer, Map<Integer, List<Held>>> terms = new TreeMap<>();

	private final Map<TermWork, Held> byWork = new HashMap<>();

	/** By count and shard, and then of all shards of that count. */
	private final Map<Integer, long[]> highestTokens = new HashMap<>();

	private final Map<String, MemberHistory> members = new LinkedHashMap<>();

	private final Map<Node, Long> plans = new HashMap<>();

	private final Set<String> leadersWithoutShards = new HashSet<>();

	/** The latest write to the election's Lease. */
	private Write leaseWrite;

	private int grants;

	private long longestOverlap;

	ShardReferee(World world, Referee referee) {
		this.world = world;
		this.referee = referee;
	}

	void wrote(ShardedReplica writer, int place, Request request, long version) {
		Write write = Write.of(writer.process, version, request.signature());
		String id = request.signature().identity();
		if (id.equals(writer.process.identity)) {
			this.plans.put(writer.process.node, write.at());
		}
		if (place == Table.PLACE) {
			this.members.values().forEach((member) -> member.planned(writer, request, write));
			return;
		}
		for (MemberHistory member : this.members.values()) {
			if (member.seat == place && member != this.members.get(id)) {
				member.ousted();
			}
		}
		if (!id.equals(writer.process.identity)) {
			this.members.computeIfAbsent(id, (key) -> new MemberHistory(id, place, writer.process)).wrote(write);
		}
	}

	/**
	 * Notes an edit or a deletion.
	 * @param left the signature that is there now
	 */
	void tampered(int place, Signature left) {
		for (MemberHistory member : this.members.values()) {
			if (place == Table.PLACE) {
				member.tableLost();
			}
			else if (member.seat == place) {
				member.tampered(left);
			}
		}
	}

	void wroteLease(Replica writer) {
		Write before = this.leaseWrite;
		this.leaseWrite = Write.of(writer, 0, null);
		if (!writer.hasShards()) {
			this.leadersWithoutShards.add(writer.identity);
			this.referee.require(
					before == null || !before.writer().hasShards()
							|| (this.world.now() - before.at()) * writer.node.clockRate >= 3
									* before.writer().node.timings.leaseDuration(),
					"a replica without shards leads within three lease durations of one with shards");
		}
	}

	boolean hasLedWithoutShards(String identity) {
		return this.leadersWithoutShards.contains(identity);
	}

	void grantedWithoutShards(StarterReplica replica, TermWork work) {
		begin(new Held(replica, null, 0, 0, work));
	}

	void granted(StarterReplica replica, int shard, int count, TermWork work) {
		long token = work.term().fencingToken();
		this.world.note(replica, "is GRANTED shard", List.of(shard, count, token));
		this.grants++;
		// The table cannot tell: one turn may bring the grant and lose the table.
		MemberHistory latest = this.members.values()
			.stream()
			.filter((member) -> member.process == replica)
			.reduce((earlier, later) -> later)
			.orElseThrow();
		Held held = new Held(replica, latest, shard, count, work);
		this.highestTokens.forEach((of, tokens) -> {
			if (work.term().isValid() && token <= tokens[(of == count) ? shard : of]) {
				this.referee.overlap(() -> "a key's fencing token did not grow: " + held, held.exception());
			}
		});
		long[] tokens = this.highestTokens.computeIfAbsent(count, (key) -> new long[count + 1]);
		tokens[shard] = Math.max(tokens[shard], token);
		tokens[count] = Math.max(tokens[count], token);
		begin(held);
	}

	private void begin(Held held) {
		this.terms.computeIfAbsent(held.count, (key) -> new TreeMap<>())
			.computeIfAbsent(held.shard, (key) -> new ArrayList<>())
			.add(held);
		this.byWork.put(held.work, held);
		if (held.isValid()) {
			for (Held other : sharingKeysWith(held)) {
				if (other.isValid()) {
					this.referee.overlap(() -> "a key has two owners: " + held + " and " + other,
							exceptionFor(held, other));
					requireEnd(held, other, this.world.now());
				}
			}
			requireNoOtherWork(held);
		}
	}

	/** An owner that is cut off has until its renew deadline to stop leading. */
	private void requireEnd(Held one, Held other, long since) {
		if (one.member == null || other.member == null || !one.isValid() || !other.isValid()) {
			return;
		}
		long length = this.world.now() - since;
		this.longestOverlap = Math.max(this.longestOverlap, length);
		Held older = (one.work.term().fencingToken() < other.work.term().fencingToken()) ? one : other;
		boolean isDrainingOrDeaf = !older.work.term().shouldContinue() || older.member.mayBeDeafUnawares();
		this.referee.require(
				length <= older.replica.node.timings.renewDeadline() || (older.member.isBack() && isDrainingOrDeaf),
				"a key has two owners, for longer than the renew deadline");
		this.world.after(100 * World.MILLI, () -> requireEnd(one, other, since));
	}

	void workBegins(TermWork work) {
		this.referee.require(work.term().isValid(), "work starts on an ended shard");
		requireNoOtherWork(work);
	}

	void requireNoOtherWork(TermWork work) {
		Optional.ofNullable(this.byWork.get(work)).ifPresent(this::requireNoOtherWork);
	}

	private void requireNoOtherWork(Held held) {
		for (Held other : sharingKeysWith(held)) {
			if (other.replica.isRunning(other.work)) {
				Limit limit = (other.member != null) ? other.member.whyWorkMayOverlap(this.plans)
						: other.replica.whyWorkMayOverlap();
				this.referee.overlap(() -> "a key is worked on twice: " + held + " and " + other,
						exceptionFor(held, other), (other.replica != held.replica) ? limit : null);
			}
		}
	}

	private Limit exceptionFor(Held one, Held other) {
		if (one.member == null || other.member == null) {
			// Its owners had three lease durations to stand, as wroteLease has checked.
			return this.leaseWrite.writer().hasShards() ? null : Limit.LEADER_WITHOUT_SHARDS;
		}
		return (other.exception() != null) ? other.exception() : one.exception();
	}

	private List<Held> sharingKeysWith(Held held) {
		List<Held> found = new ArrayList<>();
		this.terms.forEach((count, byShard) -> {
			if (count != held.count) {
				byShard.values().removeIf((terms) -> collect(terms, found));
			}
			else if (count > 0) {
				collect(byShard.getOrDefault(held.shard, new ArrayList<>()), found);
			}
		});
		found.removeIf((other) -> other == held);
		return found;
	}

	/** Forgets the terms that are over, and says whether all are. */
	private static boolean collect(List<Held> terms, List<Held> found) {
		terms.removeIf((each) -> !each.replica.alive
				|| (each.work.hasStopped() && !each.isValid() && !each.replica.isRunning(each.work)));
		found.addAll(terms);
		return terms.isEmpty();
	}

	int grants() {
		return this.grants;
	}

	boolean haveAllRenewedSince(long time) {
		return this.leaseWrite.at() >= time
				&& this.members.values().stream().allMatch((member) -> member.hasWrittenSince(time));
	}

	long longestOverlap() {
		return this.longestOverlap;
	}

	void addTo(Tally tally) {
		tally.add("terms of shards", this.grants);
		tally.raise("ms in the longest overlap of owners' terms", this.longestOverlap / World.MILLI);
	}

	/** A term, whose member is absent if its replica has no shards. */
	private record Held(StarterReplica replica, MemberHistory member, int shard, int count, TermWork work) {

		/** By the longer of its two ends, which is the one that its state sees. */
		boolean isValid() {
			return this.replica.alive && this.work.term().isProtected();
		}

		Limit exception() {
			return this.member.exceptionFor(this.work.term());
		}

		@Override
		public String toString() {
			return "shard " + this.shard + " of " + this.count + " on " + this.replica;
		}

	}

}
