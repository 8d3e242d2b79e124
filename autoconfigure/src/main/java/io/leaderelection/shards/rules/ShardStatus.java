package io.leaderelection.shards.rules;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;

import io.leaderelection.election.rules.Failure;
import io.leaderelection.election.rules.Signature;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot for everything that reports on shards.
 *
 * @param count the count in force here
 * @param table the latest that could be read
 * @param members the replicas that can be given shards
 * @param running the shards that each member has reported running, if it is heard of
 * @param stale whether all that may be long out of date, as when this replica is cut off
 * @param rank this replica's own
 * @param signatures what members say of themselves, such as where they can be reached
 * @param workOverdue whether a shard's work has outlasted the drain timeout and still
 * runs
 * @param joining whether its member Lease has yet to show this replica as ready
 * @param refused whether this replica has been refused access, and never yet permitted
 * @param problem what is wrong now
 */
public record ShardStatus(int count, @Nullable Table table, List<Member> members, Map<Member, Set<Integer>> running,
		boolean stale, Rank rank, Map<Member, Signature> signatures, boolean workOverdue, boolean joining,
		boolean refused, @Nullable Failure problem) {

	public static ShardStatus beforeStart(int count) {
		return new ShardStatus(count, null, List.of(), Map.of(), false, Rank.ABLE, Map.of(), false, false, false, null);
	}

	/** What the table says of a shard. It can be out of date. */
	public Optional<Table.Grant> grantOf(int shard) {
		return Optional.ofNullable(this.table)
			.filter((current) -> current.count() == this.count)
			.map((current) -> current.grants().get(shard));
	}

	/**
	 * Who may start the shard's work. The table alone does not tell: it names a dead or
	 * draining owner until a leader has rewritten it, and there may be no leader.
	 */
	public Optional<Member> ownerOf(int shard) {
		return grantOf(shard).filter((grant) -> !grant.recalled() && this.members.contains(grant.owner()))
			.map(Table.Grant::owner);
	}

	public Optional<Signature> signatureOfOwner(int shard) {
		return ownerOf(shard).map(this.signatures::get);
	}

	/** The owner, once it has said that it runs the shard, and until it falls silent. */
	public Optional<Member> runnerOf(int shard) {
		return ownerOf(shard).filter((owner) -> this.running.getOrDefault(owner, Set.of()).contains(shard));
	}

	/**
	 * How many shards have no runner. It is empty where only an old view says that all
	 * have one, since an alert believes the replica that reports the fewest.
	 */
	public OptionalLong countUnowned() {
		long unowned = IntStream.range(0, this.count).filter((shard) -> runnerOf(shard).isEmpty()).count();
		return (unowned == 0 && this.stale) ? OptionalLong.empty() : OptionalLong.of(unowned);
	}

}
