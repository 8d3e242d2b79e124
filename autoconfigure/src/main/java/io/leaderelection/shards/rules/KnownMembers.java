package io.leaderelection.shards.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import io.leaderelection.election.rules.ContainerExit;
import io.leaderelection.election.rules.LeaseRecord;
import io.leaderelection.election.rules.Signature;
import io.leaderelection.election.rules.Timings;
import org.jspecify.annotations.Nullable;

/**
 * What one replica knows of the members, and above all which of them are over: their term
 * has ended for good, and their work with it.
 * <p>
 * Every replica keeps one, so that a new leader has already been waiting for the members
 * that died with the old one.
 */
final class KnownMembers {

	/** A member that has missed this many renewals is given no shard. */
	private static final int SILENT_RENEWALS = 3;

	private final long ownDuration;

	private final Newcomers newcomers;

	private final Rollout rollout = new Rollout();

	private final Map<Integer, LeaseRecord> seats = new HashMap<>();

	private final Map<Member, Sighting> members = new LinkedHashMap<>();

	private final Set<ContainerExit> exits = new HashSet<>();

	private long highestSerial;

	/** When any member was last heard of. In an outage, nobody falls silent. */
	private long heardAt;

	KnownMembers(Timings timings) {
		this.ownDuration = timings.leaseDuration();
		this.newcomers = new Newcomers(timings);
	}

	void see(int seat, @Nullable LeaseRecord lease, long now) {
		this.heardAt = now;
		this.seats.compute(seat, (key, before) -> lease);
		this.members.replaceAll((member, before) -> (member.seat() == seat) ? look(member, before, now) : before);
		if (lease != null && lease.isHeld()) {
			follow(new Member(seat, lease.holder()), now);
		}
		// After an edit of the holder, only the signature shows who may still be at work.
		Signature signature = (lease != null) ? lease.signature() : null;
		if (signature != null) {
			follow(new Member(seat, signature.identity()), now);
		}
	}

	/** Whoever is first seen after this is a newcomer. */
	void listed() {
		this.newcomers.begin();
	}

	/** Follows those that the table names, and forgets others once they are over. */
	void track(Set<Member> named, long now) {
		named.forEach((member) -> follow(member, now));
		this.members.keySet().removeIf((member) -> !named.contains(member) && isOver(member, now));
		this.newcomers.retain(this.members.keySet());
		this.rollout.retain(this.members.keySet());
	}

	private void follow(Member member, long now) {
		this.members.computeIfAbsent(member, (key) -> look(member, null, now));
	}

	private Sighting look(Member member, @Nullable Sighting before, long now) {
		LeaseRecord lease = this.seats.get(member.seat());
		Seat seat = Seat.of(member, lease);
		// A member whose first write was never answered can be released, and try again.
		if (before != null && before.seat() == Seat.RELEASED && seat != Seat.HELD) {
			return before;
		}
		Object fingerprint = (lease == null || seat == Seat.TAKEN) ? seat : lease.fingerprint();
		long wait = waitFor(member, seat, lease);
		Map<String, String> notes = (lease != null && ShardFormat.areAbout(member, lease.notes())) ? lease.notes()
				: Map.of();
		// Most renewals repeat the report.
		MemberReport report = (before != null && notes.equals(before.notes())) ? null : ShardFormat.decodeReport(notes);
		if (report != null) {
			this.highestSerial = Math.max(this.highestSerial, report.seen());
			this.rollout.note(member, report, now);
		}
		if (before != null && seat == Seat.RELEASED && notes.equals(ShardFormat.endOf(member))) {
			this.newcomers.died(member, before.changedAt(), now);
		}
		if (before == null) {
			this.newcomers.arrived(member, now);
			return new Sighting(seat, fingerprint, now, wait, notes, report);
		}
		return new Sighting(seat, fingerprint, fingerprint.equals(before.fingerprint()) ? before.changedAt() : now,
				Math.max(wait, before.duration()), notes, (report != null) ? report : before.report());
	}

	private long waitFor(Member member, Seat seat, @Nullable LeaseRecord lease) {
		long recorded = (lease != null && lease.durationSeconds() > 0) ? lease.durationSeconds() * Timings.SECOND
				: this.ownDuration;
		if (seat == Seat.HELD) {
			return recorded;
		}
		// An edit of the holder leaves the member's signature, and its duration.
		Signature signature = (lease != null) ? lease.signature() : null;
		return (signature != null && signature.identity().equals(member.id())) ? Math.max(recorded, this.ownDuration)
				: this.ownDuration;
	}

	/**
	 * A member whose Lease only looks expired is not over. This replica's watch may lag
	 * while that member renews, so only a compare-and-set release settles it. A member
	 * whose seat another has taken cannot write there again, and need only be waited out.
	 */
	boolean isOver(Member member, long now) {
		Sighting sighting = this.members.get(member);
		return sighting != null
				&& (sighting.seat() == Seat.RELEASED || (sighting.seat() == Seat.TAKEN && now >= sighting.expiresAt()));
	}

	/** Those whose Lease the leader may release for them. */
	List<Member> toEnd(long now) {
		return matching((member, sighting) -> mayEnd(member, sighting, now));
	}

	private boolean mayEnd(Member member, Sighting sighting, long now) {
		return (sighting.seat() == Seat.HELD || sighting.seat() == Seat.WIPED) && (now >= sighting.expiresAt()
				|| (!this.exits.isEmpty() && this.exits.stream().anyMatch((exit) -> hasEnded(member, exit))));
	}

	void noteExits(List<ContainerExit> reported) {
		this.exits.addAll(reported);
		this.exits.removeIf((exit) -> this.members.keySet().stream().noneMatch((member) -> hasEnded(member, exit)));
	}

	private boolean hasEnded(Member member, ContainerExit exit) {
		Signature signature = signature(member);
		return signature != null && signature.container() != null && exit.provesDeathOf(signature.container());
	}

	/** Those that can be given shards. */
	List<Member> willing(long now) {
		return matching((member, sighting) -> (sighting.seat() == Seat.HELD || sighting.seat() == Seat.WIPED)
				&& sighting.report() != null && sighting.report().isWilling() && !mayEnd(member, sighting, now));
	}

	boolean isSilent(Member member) {
		Sighting sighting = this.members.get(member);
		long period = (sighting != null && sighting.report() != null) ? sighting.report().condition().period() : 0;
		return sighting != null && period > 0 && this.heardAt - sighting.changedAt() > SILENT_RENEWALS * period;
	}

	/** Of these, the ones that have lived longer than those who lately died young. */
	List<Member> proven(List<Member> candidates, long now) {
		Map<Member, Long> silentSince = new HashMap<>();
		this.members.forEach((member, sighting) -> {
			if (sighting.seat() != Seat.RELEASED && isSilent(member)) {
				silentSince.put(member, sighting.changedAt());
			}
		});
		return this.newcomers.proven(candidates, silentSince, now);
	}

	Rollout rollout() {
		return this.rollout;
	}

	/** The reports of the members that are willing and not silent. */
	List<Heard> heard(long now) {
		List<Heard> heard = new ArrayList<>();
		for (Member member : willing(now)) {
			Sighting sighting = Objects.requireNonNull(this.members.get(member));
			if (!isSilent(member)) {
				heard.add(new Heard(member, Objects.requireNonNull(sighting.report()), sighting.changedAt()));
			}
		}
		return heard;
	}

	/** Those that some table may have given shards. */
	List<Member> present(long now) {
		return matching((member, sighting) -> !isOver(member, now));
	}

	private List<Member> matching(BiPredicate<Member, Sighting> wanted) {
		List<Member> found = new ArrayList<>();
		this.members.forEach((member, sighting) -> {
			if (wanted.test(member, sighting)) {
				found.add(member);
			}
		});
		return found;
	}

	/** A seat is kept empty until the table has let go of its last member. */
	List<Integer> freeSeats() {
		Set<Integer> used = this.members.keySet().stream().map(Member::seat).collect(Collectors.toSet());
		return IntStream.range(0, Member.SEATS).filter((seat) -> !used.contains(seat)).boxed().toList();
	}

	@Nullable MemberReport report(Member member) {
		Sighting sighting = this.members.get(member);
		return (sighting != null) ? sighting.report() : null;
	}

	@Nullable Signature signature(Member member) {
		LeaseRecord lease = lease(member.seat());
		return (lease != null && lease.holder().equals(member.id())) ? lease.holderSignature() : null;
	}

	@Nullable LeaseRecord lease(int seat) {
		return this.seats.get(seat);
	}

	/** The latest table that any member has said it saw. */
	long highestSerial() {
		return this.highestSerial;
	}

	OptionalLong nextExpiry(long now) {
		return this.members.values().stream().mapToLong(Sighting::expiresAt).filter((time) -> time > now).min();
	}

	/** A report, and when its member last renewed with it. */
	record Heard(Member member, MemberReport report, long at) {
	}

	/** What a member's Lease says of it. */
	private enum Seat {

		HELD,

		/** By the member itself, after its work, or by a leader that waited it out. */
		RELEASED,

		/** Deleted or cleared, which the member may yet put right. */
		WIPED,

		/** Somebody else has held it, or an edit has made it look so. */
		TAKEN;

		static Seat of(Member member, @Nullable LeaseRecord lease) {
			if (lease == null || !(lease.isHeld() || lease.isReleased())) {
				return WIPED;
			}
			if (lease.isHeld()) {
				return lease.holder().equals(member.id()) ? HELD : TAKEN;
			}
			// A real release removes the signature.
			return (lease.signature() == null && ShardFormat.areAbout(member, lease.notes())) ? RELEASED : TAKEN;
		}

	}

	private record Sighting(Seat seat, Object fingerprint, long changedAt, long duration, Map<String, String> notes,
			@Nullable MemberReport report) {

		long expiresAt() {
			return this.changedAt + this.duration;
		}

	}

}
