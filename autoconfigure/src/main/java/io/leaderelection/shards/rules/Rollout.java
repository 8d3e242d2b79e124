package io.leaderelection.shards.rules;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import io.leaderelection.election.rules.Timings;

/**
 * Tells a rolling update from a scale-up. In an update, an old replica leaves soon after
 * each new one is ready. Evening out before that would move shards from all old replicas
 * to the new one, and then the leaver's back to them.
 */
final class Rollout {

	/** For the readiness probe and the pre-stop wait, so not by the Lease's timings. */
	private static final long LONGEST_WAIT = 30 * Timings.SECOND;

	private final Map<Member, String> revisions = new HashMap<>();

	/** When each member was first seen to be able. */
	private final Map<Member, Long> ableSince = new HashMap<>();

	void note(Member member, MemberReport report, long now) {
		this.revisions.put(member, report.revision());
		if (report.condition().rank() == Rank.ABLE) {
			this.ableSince.putIfAbsent(member, now);
		}
	}

	void retain(Set<Member> known) {
		this.revisions.keySet().retainAll(known);
		this.ableSince.keySet().retainAll(known);
	}

	boolean isUnderWay(Collection<Member> members) {
		return members.stream().map(this::revisionOf).distinct().count() > 1;
	}

	private String revisionOf(Member member) {
		return this.revisions.getOrDefault(member, "");
	}

	/** Whether it may yet inherit its share from a member that leaves. */
	boolean isWaiting(Member member, long now) {
		return ableSince(member) > now - LONGEST_WAIT;
	}

	/**
	 * Those of the last arrival's revision. Arrivals alone would not do, since a leader
	 * that is new itself saw all the others arrive at once.
	 */
	Set<Member> ofNewestRevision(Collection<Member> members) {
		String newest = revisionOf(Collections.max(members, Comparator.comparingLong(this::ableSince)));
		return members.stream().filter((member) -> revisionOf(member).equals(newest)).collect(Collectors.toSet());
	}

	private long ableSince(Member member) {
		return this.ableSince.getOrDefault(member, Long.MIN_VALUE);
	}

}
