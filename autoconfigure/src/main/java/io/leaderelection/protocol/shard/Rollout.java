package io.leaderelection.protocol.shard;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.leaderelection.protocol.lease.Timings;

/**
 * Tells a rolling update from a scale-up. In an update, an old replica leaves soon after
 * each new one is ready. Evening out before that would move shards from all old replicas
 * to the new one, and then the leaver's back to them.
 */
final class Rollout {

	/** For the readiness probe and the pre-stop wait, so not by the Lease's timings. */
	private static final long LONGEST_WAIT = 30 * Timings.SECOND;

	/**
	 * A member's ID begins with its pod's name, and Kubernetes makes that of the
	 * ReplicaSet's name and five of these characters.
	 */
	private static final Pattern GENERATED_NAME = Pattern.compile("([a-z0-9.-]+)[bcdfghjklmnpqrstvwxz2456789]{5}[_#]");

	/** When each member was first seen to be able. */
	private final Map<Member, Long> ableSince = new HashMap<>();

	void noteAble(Member member, long now) {
		this.ableSince.putIfAbsent(member, now);
	}

	void retain(Set<Member> known) {
		this.ableSince.keySet().retainAll(known);
	}

	static boolean isUnderWay(Collection<Member> members) {
		return members.stream().map(Rollout::revisionOf).distinct().count() > 1;
	}

	/** Empty for all whose names were not generated. */
	private static String revisionOf(Member member) {
		Matcher name = GENERATED_NAME.matcher(member.id());
		return name.lookingAt() ? name.group(1) : "";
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
