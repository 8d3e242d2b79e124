package io.leaderelection.shards.rules;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;

import io.leaderelection.election.rules.Timings;

/**
 * Puts new members on probation while others keep dying young, as in a crash loop or a
 * bad rollout. Each such death leaves shards without an owner for a lease duration. When
 * nobody has died young, a newcomer gets its share at once.
 */
final class Newcomers {

	/** Longer than the kubelet's longest wait between restarts. */
	private static final long REMEMBERED_FOR = 360 * Timings.SECOND;

	private static final int YOUNG_FOR_RENEWALS = 15;

	/** Its last renewal, and then enough missed ones for a death to show. */
	private static final int MARGIN_RENEWALS = 4;

	private final long period;

	private final Map<Member, Long> arrivals = new HashMap<>();

	private boolean begun;

	/** The longest life among those that died young, and when that is forgotten. */
	private long lifeToOutlast;

	private long forgetAt = Long.MIN_VALUE;

	Newcomers(Timings timings) {
		this.period = timings.retryPeriod();
	}

	void begin() {
		this.begun = true;
	}

	void arrived(Member member, long now) {
		if (this.begun) {
			this.arrivals.put(member, now);
		}
	}

	void retain(Set<Member> known) {
		this.arrivals.keySet().retainAll(known);
	}

	void died(Member member, long lastSeenAt, long now) {
		shortLife(member, lastSeenAt).ifPresent((life) -> {
			this.lifeToOutlast = (now < this.forgetAt) ? Math.max(life, this.lifeToOutlast) : life;
			this.forgetAt = now + REMEMBERED_FOR;
		});
	}

	private OptionalLong shortLife(Member member, long lastSeenAt) {
		Long arrivedAt = this.arrivals.get(member);
		return (arrivedAt != null && lastSeenAt - arrivedAt < YOUNG_FOR_RENEWALS * this.period)
				? OptionalLong.of(lastSeenAt - arrivedAt) : OptionalLong.empty();
	}

	/**
	 * Leaves out those on probation.
	 * @param silentSince the members that may have died, which counts as if they had
	 */
	List<Member> proven(List<Member> candidates, Map<Member, Long> silentSince, long now) {
		OptionalLong life = LongStream
			.concat((now < this.forgetAt) ? LongStream.of(this.lifeToOutlast) : LongStream.empty(),
					silentSince.entrySet()
						.stream()
						.flatMapToLong((each) -> shortLife(each.getKey(), each.getValue()).stream()))
			.max();
		if (life.isEmpty()) {
			return candidates;
		}
		long cutOff = now - life.getAsLong() - MARGIN_RENEWALS * this.period;
		return candidates.stream().filter((member) -> this.arrivals.getOrDefault(member, cutOff) <= cutOff).toList();
	}

}
