package io.leaderelection.simulation;

import java.util.Map;
import java.util.stream.Stream;

import io.leaderelection.Term;
import io.leaderelection.election.rules.Request;
import io.leaderelection.election.rules.Signature;

/**
 * What has really become of one member's Lease, from which follows what may be excused in
 * that member's shards.
 */
final class MemberHistory {

	private final String id;

	final int seat;

	final Replica process;

	private Write last;

	/** Since its last write, another has replaced its Lease or overlooked it. */
	private boolean ousted;

	private boolean erased;

	private boolean tableLost;

	/** The serial of the table that last gave it a shard. */
	private long grantedBy;

	/** The first table since the damage that was written in ignorance of its shards. */
	private Write overlookedBy;

	private int writesSinceOverlooked;

	MemberHistory(String id, int seat, Replica process) {
		this.id = id;
		this.seat = seat;
		this.process = process;
	}

	void wrote(Write write) {
		this.last = write;
		this.writesSinceOverlooked++;
		this.ousted = false;
	}

	boolean hasWrittenSince(long time) {
		return this.last.at() >= time;
	}

	void ousted() {
		this.ousted = true;
	}

	/**
	 * Notes an edit or a deletion of its Lease.
	 * @param left the signature that is there now
	 */
	void tampered(Signature left) {
		ousted();
		this.erased |= left == null || !left.identity().equals(this.id);
	}

	void tableLost() {
		this.tableLost = true;
	}

	void planned(ShardedReplica planner, Request request, Write table) {
		if (isUnseenBy(planner) || hasGrantUnseenBy(planner, request)) {
			this.process.world.note("referee", "exception: the leader has overlooked", this.id);
			this.overlookedBy = table;
			this.writesSinceOverlooked = 0;
			this.erased = false;
			this.grantedBy = 0;
			ousted();
		}
		String grants = request.notes().get("owner " + this.seat + " " + this.id);
		if (grants != null) {
			this.grantedBy = Stream.of(grants.split(" "))
				.mapToLong((group) -> Long.parseLong(group.split("@")[1]))
				.reduce(this.grantedBy, Math::max);
		}
	}

	private boolean isUnseenBy(ShardedReplica planner) {
		// A table that names the member does not say for how long to wait.
		boolean waitsTooLittle = planner.process.node.timings.leaseDuration() < this.process.node.timings
			.leaseDuration();
		return this.erased && (this.tableLost || waitsTooLittle) && !planner.hasSeen(this.id);
	}

	/** Whether the planner revises a restored table, and cannot know that it is one. */
	private boolean hasGrantUnseenBy(ShardedReplica planner, Request request) {
		String revised = (request.base() != null) ? request.base().notes().get("serial") : null;
		return revised != null && Long.parseLong(revised) < this.grantedBy
				&& !planner.knowsOfTable(Long.parseLong(revised) + 1);
	}

	/** The exception under which a term of its own may overlap with a later one. */
	Limit exceptionFor(Term term) {
		if (this.overlookedBy != null && term.fencingToken() < this.overlookedBy.version()
				&& this.last.isBeforeHalt()) {
			return Limit.UNSEEN_OWNER;
		}
		return (this.last.misnamed() && this.ousted && this.last.isBeforeHalt()) ? Limit.WALL_CLOCK : null;
	}

	/** Whether it has got through again since it was overlooked, and so drains. */
	boolean isBack() {
		return this.overlookedBy != null && this.last.version() > this.overlookedBy.version();
	}

	/** Whether it may not yet know that it can write but not watch. */
	boolean mayBeDeafUnawares() {
		return this.writesSinceOverlooked <= 12;
	}

	/**
	 * The limit under which its work may still run.
	 * @param plans when each node last wrote as the planner
	 */
	Limit whyWorkMayOverlap(Map<Node, Long> plans) {
		return this.ousted ? ((StarterReplica) this.process).whyWorkMayOverlap(true, this.last.isOutrun(plans)) : null;
	}

}
