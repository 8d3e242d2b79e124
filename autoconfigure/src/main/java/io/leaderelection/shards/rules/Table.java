package io.leaderelection.shards.rules;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Who may lead which shard.
 *
 * @param serial grows with each new table
 * @param grants by shard; one that is missing is free
 * @param unconfirmed the members that may still hold shards of a table that was lost
 */
public record Table(long serial, int count, Map<Integer, Grant> grants, Set<Member> unconfirmed) {

	public static final int MOST_SHARDS = 1024;

	/** Stands for the table's Lease wherever a seat's number stands for a member's. */
	public static final int PLACE = -1;

	Set<Member> members() {
		Set<Member> members = new HashSet<>(this.unconfirmed);
		this.grants.values().forEach((grant) -> members.add(grant.owner()));
		return members;
	}

	/**
	 * A shard's assignment.
	 *
	 * @param since the serial of the table that made it
	 * @param recalled whether the owner has been asked to give the shard back
	 */
	public record Grant(Member owner, long since, boolean recalled) {

		Grant recall() {
			return new Grant(this.owner, this.since, true);
		}

	}

}
